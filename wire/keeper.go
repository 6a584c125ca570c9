package wire

// KeeperStatus is what Luna's bar shows.
type KeeperStatus struct{}
