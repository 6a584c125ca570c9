package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"conduit/internal/api"
	"conduit/internal/textfmt"
)

// loadCompletion is for each shell the line that loads its script.
var loadCompletion = map[string]string{
	"bash": "source <(conduit completion bash)  # after bash-completion",
	"zsh":  "source <(conduit completion zsh)  # after compinit",
	"fish": "conduit completion fish | source",
}

// addCompletionCommand puts cobra's own command in a group, and makes it behave as
// the others do.
func addCompletionCommand(root *cobra.Command, group string) {
	root.InitDefaultCompletionCmd()
	given, _, _ := root.Find([]string{"completion"}) // it was added just above
	root.RemoveCommand(given)
	shells := given.Commands()
	for _, shell := range shells {
		shell.Short = "Print the completion script for " + shell.Name()
		shell.Long = ""
		shell.Example = "  " + loadCompletion[shell.Name()]
		shell.Hidden = loadCompletion[shell.Name()] == ""
		shell.Annotations = map[string]string{noStateDir: "yes"}
	}
	c := parent("completion", "Print a shell's completion script", shells...)
	c.GroupID = group
	root.AddCommand(c)
}

// completing reports whether a shell is asking what may come next.
func (a *app) completing() bool {
	return len(a.args) > 0 && (a.args[0] == cobra.ShellCompRequestCmd || a.args[0] == cobra.ShellCompNoDescRequestCmd)
}

// addCompletions has c and all under it complete each argument and each flag's value
// by the word that stands for it in the help, so that a new command needs nothing.
func (a *app) addCompletions(c *cobra.Command) {
	for _, sub := range c.Commands() {
		a.addCompletions(sub)
	}
	c.ValidArgsFunction = func(c *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return a.complete(c, placeholder(c.Use, len(args)), typed)
	}
	register := func(f *pflag.Flag) {
		word, _ := pflag.UnquoteUsage(f)
		if f.Name == "project" {
			word = f.Name
		}
		if f.NoOptDefVal == "" {
			// This fails only for a flag that is registered already.
			_ = c.RegisterFlagCompletionFunc(f.Name, func(c *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
				return a.complete(c, word, typed)
			})
		}
	}
	c.LocalFlags().VisitAll(register)
}

// placeholder is the word of use that stands for argument n, counted from 0.
func placeholder(use string, n int) string {
	words := strings.Fields(strings.NewReplacer("[--", "", "[", "", "]", "").Replace(use))[1:]
	if n >= len(words) {
		if !strings.Contains(use, "…") {
			return ""
		}
		n = len(words) - 1
	}
	return strings.TrimSuffix(words[n], "…")
}

func (a *app) complete(c *cobra.Command, word, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var before string
	if word == "states" || word == "KIND,KIND" {
		before = typed[:strings.LastIndex(typed, ",")+1]
	}
	choices, directive := a.choices(c.Context(), c, word, typed)
	var offered []cobra.Completion
	for _, each := range choices {
		// A name with a control character could forge a line of the answer.
		if name := before + each.name; strings.HasPrefix(name, typed) && name == textfmt.VisibleLine(name) {
			offered = append(offered, strings.TrimSuffix(cobra.CompletionWithDesc(name, textfmt.VisibleLine(each.about)), "\t"))
		}
	}
	return offered, directive
}

// choices says what a word stands for: in capitals an argument, else a flag's value.
func (a *app) choices(ctx context.Context, c *cobra.Command, word, typed string) ([]choice, cobra.ShellCompDirective) {
	under := func(name string) bool { return slices.Contains(strings.Fields(c.CommandPath()), name) }
	var choices []choice
	switch {
	case word == "AGENT", word == "agent":
		choices = a.agentChoices(ctx, typed)
	case word == "PROJECT", word == "project":
		choices = serverChoices(ctx, a, api.ListProjects, func(p api.Project) choice { return choice{p.Name, p.Dir} })
	case word == "KIND", word == "KIND,KIND":
		choices = a.kindChoices()
	case word == "kind":
		choices = fixedChoices(api.ActivityKinds)
	case word == "mode" && under("new"):
		choices = describeAll(api.PermissionModes, func(p api.Permissions) choice { return choice{string(p), p.Meaning()} })
	case word == "states":
		choices = fixedChoices(api.States)
	case word == "machine", word == "HOST":
		choices = a.hostChoices()
	case word == "ID" && under("undo"):
		choices = serverChoices(ctx, a, api.ListSaved, func(s api.Saved) choice { return choice{s.ID, s.Command} })
	case word == "ID" && under("policy"):
		choices = serverChoices(ctx, a, api.ListAllowances, func(allowed api.Allowance) choice { return choice{allowed.ID, allowed.Command} })
	case word == "ID":
		choices = serverChoices(ctx, a, api.ListGates, func(g api.Gate) choice { return choice{g.ID, g.Agent + ": " + g.Line()} })
	case word == "TURN", word == "n" && under("diff"):
		choices = a.turnChoices(ctx, c.Flags().Arg(0))
	case word == "path" && under("rewind"):
		choices = a.turnFileChoices(ctx, c.Flags().Arg(0), c.Flags().Arg(1))
	case word == "PATH" && under("revert"):
		changed := quickCall(ctx, a, api.ReadDiff, api.DiffQuery{Agent: c.Flags().Arg(0), Context: new(0)}).Files
		choices = describeAll(changed, func(f api.FileDiff) choice { return choice{f.Path, string(f.Change)} })
	case word == "PAGE":
		choices = a.documentChoices(ctx, api.Wiki)
	case word == "FILE" && under("shared"):
		choices = a.documentChoices(ctx, api.Shared)
	case slices.Contains([]string{"DIR", "directory", "folder"}, word):
		return nil, cobra.ShellCompDirectiveFilterDirs
	case slices.Contains([]string{"FILE", "file", "path", "SKILL", "STATUS", "WORKFLOW", "ARGS"}, word):
		return nil, cobra.ShellCompDirectiveDefault
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
