package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// takesText lets a command's text start with a dash, as a bullet does, while flags
// may still follow it. A lone word like -v stays a flag, so that a mistyped flag is
// never sent to anyone.
func takesText(c *cobra.Command) *cobra.Command {
	check := c.Args
	run := c.RunE
	c.DisableFlagParsing = true
	c.Args = func(c *cobra.Command, args []string) error {
		c.Flags().AddFlagSet(c.InheritedFlags())
		if err := c.Flags().Parse(escapeSentences(args)); err != nil {
			return fmt.Errorf("%w; to send it as text, put -- before it", err)
		}
		if c.Flags().Changed("help") {
			return pflag.ErrHelp
		}
		return check(c, c.Flags().Args())
	}
	c.RunE = func(c *cobra.Command, _ []string) error {
		words := c.Flags().Args()
		for i, word := range words {
			words[i] = strings.TrimPrefix(word, dashEscape)
		}
		return run(c, words)
	}
	return c
}

// dashEscape hides a leading dash from the parser. No real argument can hold it.
const dashEscape = "\x00"

// escapeSentences marks the arguments that start like a flag but cannot be one.
func escapeSentences(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "-") && strings.ContainsFunc(name, unicode.IsSpace) {
			args[i] = dashEscape + arg
		}
	}
	return args
}
