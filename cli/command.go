package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// Annotations on commands.
const (
	// noStateDir needs none of Conduit's directories.
	noStateDir = "homeless"
	// groupOnly does nothing but hold subcommands.
	groupOnly = "only holds"
)

// command builds a command. Its arguments are counted from use, where a word in
// brackets is optional and one with … repeats.
func command(use, short string, run func(ctx context.Context, args []string) error) *cobra.Command {
	words := strings.Fields(use)[1:]
	least := 0
	for least < len(words) && !strings.HasPrefix(words[least], "[") {
		least++
	}
	return &cobra.Command{
		Use: use, Short: short,
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) < least:
				return fmt.Errorf("%s is missing: conduit … %s", strings.TrimSuffix(words[len(args)], "…"), use)
			case len(args) > len(words) && !strings.Contains(use, "…"):
				return fmt.Errorf("%q is one argument too many: conduit … %s", args[len(words)], use)
			}
			return nil
		},
		RunE: func(c *cobra.Command, args []string) error { return run(c.Context(), args) },
	}
}

// parent is a command that only holds others.
func parent(use, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs, Annotations: map[string]string{groupOnly: "yes"},
		RunE: func(command *cobra.Command, _ []string) error {
			return usageError{fmt.Errorf("%s needs a subcommand", command.CommandPath())}
		},
	}
	command.AddCommand(commands...)
	return command
}
