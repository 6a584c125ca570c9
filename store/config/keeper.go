package config

import (
	"fmt"
	"regexp"
)

// Keeper is the [keeper] section.
type Keeper struct {
	Name KeeperName `toml:"name"`
}

func defaultKeeper() Keeper { return Keeper{Name: KeeperName{"Luna"}} }

// KeeperName is the Keeper's name. It labels her messages to agents, so it must not look
// like another sender's label.
type KeeperName struct{ Text string }

// UnmarshalText implements encoding.TextUnmarshaler. The patterns are compiled
// here, so that no hook pays for them at its start.
func (n *KeeperName) UnmarshalText(text []byte) error {
	switch {
	case !regexp.MustCompile(`^\pL[\pL\pM\pN .'-]{0,23}$`).Match(text):
		return fmt.Errorf("%q cannot be her name: start with a letter, and use up to 24 letters, digits, spaces, dots and dashes", text)
	case regexp.MustCompile(`(?i)^(user|you|conduit|supervisor|agent)( |$)`).Match(text):
		return fmt.Errorf("%q would pass for another sender of messages; choose another name", text)
	}
	n.Text = string(text)
	return nil
}
