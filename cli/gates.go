package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"conduit/cli/remote"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

func (a *app) gatesCommand() *cobra.Command {
	t := table[api.Gate]{
		columns: "ID AGENT PROJECT SOURCE RULE TEXT",
		empty:   "No open gates.",
		row: func(g api.Gate) []string {
			text := g.Text
			if g.Routine {
				text = g.Line()
			}
			return []string{g.ID, g.Agent, g.Project, string(g.Source), g.Rule, text + optionsText(g) + chainText(g)}
		},
	}
	c := hostListing(a, "gates", "List the decisions that wait for you", t, api.ListGates, func(host remote.Status) []api.Gate { return host.Gates })
	list := c.RunE
	c.RunE = func(c *cobra.Command, args []string) error {
		if c.Flag("all").Value.String() == "true" || c.Flag("json").Value.String() == "true" {
			return list(c, args)
		}
		return a.printGates(c.Context(), t)
	}
	return c
}

// printGates lists this machine's gates, and then counts those of the listed hosts.
func (a *app) printGates(ctx context.Context, t table[api.Gate]) error {
	gates, err := call(ctx, a, api.ListGates, rpc.None{})
	if err == nil && len(gates) > 0 {
		err = t.print(a.out, gates) // before a slow host is waited for
	}
	if err != nil {
		return err
	}
	var lines []string
	hosts, complete := a.askHosts(ctx)
	for _, host := range hosts {
		if n := len(host.Gates); n > 0 {
			lines = append(lines, fmt.Sprintf("%s has %s; see `conduit gates --all`.", host.Name, textfmt.Count(n, "open gate")))
		}
	}
	switch {
	case len(gates) > 0:
	case len(lines) > 0 || !complete:
		lines = slices.Insert(lines, 0, "Nothing waits on this machine.")
	default:
		lines = []string{t.empty}
	}
	if len(lines) == 0 {
		return nil
	}
	return a.println(strings.Join(lines, "\n"))
}

func optionsText(g api.Gate) string {
	var text strings.Builder
	for i, option := range g.Options {
		fmt.Fprintf(&text, "  [%d] %s", i+1, option)
	}
	return text.String()
}

func (a *app) approveCommand() *cobra.Command {
	return command("approve ID", "Let what a gate holds go ahead", func(ctx context.Context, args []string) error {
		return a.decide(ctx, api.Decision{ID: args[0], Outcome: api.Approved})
	})
}

func (a *app) rejectCommand() *cobra.Command {
	var reason string
	c := command("reject ID", "Refuse what a gate holds, and end the agent's turn", func(ctx context.Context, args []string) error {
		return a.decide(ctx, api.Decision{ID: args[0], Outcome: api.Rejected, Words: reason})
	})
	c.Flags().StringVar(&reason, "reason", "", "tell the agent this `text`")
	return c
}

func (a *app) answerCommand() *cobra.Command {
	c := command("answer ID TEXT…", "Answer a question; or refuse a command, and have the agent go on with your words", func(ctx context.Context, args []string) error {
		return a.decide(ctx, api.Decision{ID: args[0], Outcome: api.Answered, Words: strings.Join(args[1:], " ")})
	})
	c.Example = `  conduit answer 7 Postgres        # an option, by its text
  conduit answer 8 1,3             # or by number, several if the question allows
  conduit answer 9 move it to old/`
	c.Flags().SetInterspersed(false)
	return c
}

func (a *app) decide(ctx context.Context, d api.Decision) error {
	if err := do(ctx, a, api.Decide, d); err != nil {
		return err
	}
	return a.println(string(d.Outcome))
}

func chainText(g api.Gate) string {
	if g.Chain == "" {
		return ""
	}
	return " (" + g.Chain + ")"
}
