package cli

import "github.com/spf13/cobra"

func (a *app) keeperCommands() []*cobra.Command { return nil }
