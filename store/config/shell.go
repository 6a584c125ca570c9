package config

// Shell is the [shell] section.
type Shell struct {
	// Login starts the person's shells as login shells.
	Login bool `toml:"login"`
}

// Command is a [[command]] entry: a key that, after the prefix, runs a shell line in a
// popup. A project's files have no such thing.
type Command struct {
	Key string `toml:"key"`
	Run string `toml:"run"`
}
