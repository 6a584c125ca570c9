package wire

// ModelStatus says which provider answered last.
type ModelStatus struct{}
