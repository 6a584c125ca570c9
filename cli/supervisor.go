package cli

import "github.com/spf13/cobra"

func (a *app) supervisorCommands() []*cobra.Command { return nil }
