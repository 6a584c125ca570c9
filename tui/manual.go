package tui

import (
	"conduit/store/config"
	"conduit/tui/keymap"
)

// DefaultKeys returns the keys of a person who has rebound none, for the man page.
func DefaultKeys() (*keymap.Map, error) { return newKeymap(config.Default()) }
