package cli

import "github.com/spf13/cobra"

func (a *app) boardCompileCommands() []*cobra.Command { return nil }
