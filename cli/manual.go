package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Tree returns the commands, for the man page and the completion scripts.
func Tree() *cobra.Command { return new(app).root() }

// Documented returns c and the commands under it that a person can run.
func Documented(c *cobra.Command) []*cobra.Command {
	if c.Hidden {
		return nil
	}
	var commands []*cobra.Command
	if c.Annotations[groupOnly] == "" {
		commands = append(commands, c)
	}
	for _, sub := range c.Commands() {
		commands = append(commands, Documented(sub)...)
	}
	return commands
}

// Flags returns the flags of c's own that its help shows.
func Flags(c *cobra.Command) (flags []*pflag.Flag) {
	c.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			flags = append(flags, f)
		}
	})
	return flags
}

// FlagUse is a flag as it is typed, such as "--name NAME".
func FlagUse(f *pflag.Flag) string {
	value, _ := pflag.UnquoteUsage(f)
	return strings.TrimSpace("--" + f.Name + " " + strings.ToUpper(value))
}

// Synopsis is a subcommand with its arguments and flags, less the program's name.
func Synopsis(c *cobra.Command) string {
	use, rest, passesOn := strings.Cut(c.Use, " [-- ")
	words := strings.Fields(c.Parent().CommandPath())[1:]
	words = append(words, use)
	for _, f := range Flags(c) {
		word := FlagUse(f)
		if f.Annotations[cobra.BashCompOneRequiredFlag] == nil {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	if passesOn {
		words = append(words, "[--", rest)
	}
	return strings.Join(words, " ")
}
