package cli

import "github.com/spf13/cobra"

func (a *app) undoCommand() *cobra.Command { return &cobra.Command{Use: "undo", Hidden: true} }
