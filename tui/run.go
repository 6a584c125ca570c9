// Package tui is Conduit's terminal interface.
package tui

import (
	"context"
	"errors"

	"conduit/store"
	"conduit/tui/keymap"
	"conduit/wire"
)

// Options say what to attach to and how.
type Options struct {
	Connect  func(context.Context) (*wire.Client, error)
	Agent    string
	ReadOnly bool
	Config   store.Config
	Caption  string
}

// Run attaches this terminal.
func Run(context.Context, Options) error { return errors.New("the interface is not built yet") }

// CheckConfig reports a key or an action that does not exist.
func CheckConfig(c store.Config) error {
	_, err := keymap.New(nil, c.UI.Prefix, nil)
	return err
}
