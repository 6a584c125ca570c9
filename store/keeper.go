package store

// Keeper is the [keeper] section.
type Keeper struct{}

func defaultKeeper() Keeper { return Keeper{} }
