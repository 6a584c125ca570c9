package store

// Host is a [[host]] entry: another machine whose server is shown too.
type Host struct {
	Name string `toml:"name"`
}
