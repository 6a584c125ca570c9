package cli

import "github.com/spf13/cobra"

func (a *app) modelsCommands() []*cobra.Command { return nil }
