package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// reference is a word of the command line that may name something on a host, as box:bob does.
type reference struct {
	// flag is the flag whose value it is, or empty for the first argument.
	flag       string
	host, name string
}

func (r reference) String() string { return r.host + ":" + r.name }

// references finds them by the word that stands for each in the help, so that a new command
// needs nothing. Text, such as a message, is never one.
func references(c *cobra.Command) (found []reference) {
	add := func(flag, word string) {
		if host, name, _ := strings.Cut(word, ":"); name != "" {
			found = append(found, reference{flag, host, name})
		}
	}
	if slices.Contains([]string{"AGENT", "ID", "PROJECT"}, placeholder(c.Use, 0)) {
		add("", c.Flags().Arg(0))
	}
	for _, name := range []string{"project", "agent"} {
		if flag := c.Flags().Lookup(name); flag != nil {
			add(name, flag.Value.String())
		}
	}
	return found
}

// followReferences makes the listed host that the command line names its target, and takes
// that host's name off the words: in a.args, in args and in the flags.
func (a *app) followReferences(c *cobra.Command, args []string) error {
	for _, r := range references(c) {
		hosts, err := a.hostsInSettings()
		if err != nil {
			return err
		}
		if _, listed := hostNamed(hosts, r.host); !listed {
			continue
		}
		named := target{"host", r.host}
		if a.target != (target{}) && a.target != named {
			return usageError{fmt.Errorf("%s is not on %s, and a command works on one machine", r, a.target.value)}
		}
		a.target = named
		a.args = r.unqualify(c, a.args)
		if r.flag == "" {
			copy(args, r.unqualify(c, args))
		} else if err := c.Flags().Set(r.flag, r.name); err != nil {
			return err
		}
	}
	return nil
}

// unqualify returns the command line with the host's name taken off this one word.
func (r reference) unqualify(c *cobra.Command, line []string) []string {
	line = slices.Clone(line)
	valueOf := "" // the flag that the next word belongs to
	for i, word := range line {
		switch {
		case word == r.String() && valueOf == r.flag:
			line[i] = r.name
			return line
		case valueOf != "":
			valueOf = ""
		case word == "--"+r.flag+"="+r.String():
			line[i] = "--" + r.flag + "=" + r.name
			return line
		default:
			valueOf = flagAwaitingValue(c, word)
		}
	}
	return line
}

// flagAwaitingValue returns the name of the flag that word is, if the next word is its value.
func flagAwaitingValue(c *cobra.Command, word string) string {
	name, long := strings.CutPrefix(word, "--")
	flag := c.Flags().Lookup(name)
	if !long {
		if len(word) != 2 || word[0] != '-' {
			return ""
		}
		flag = c.Flags().ShorthandLookup(word[1:])
	}
	if flag == nil || flag.NoOptDefVal != "" {
		return ""
	}
	return flag.Name
}
