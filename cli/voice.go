package cli

import "github.com/spf13/cobra"

func (a *app) voiceCommands() []*cobra.Command { return nil }
