package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"conduit/wire"
)

func (a *app) gatesCommand() *cobra.Command {
	return listing(a, "gates", "List the decisions that wait for you", table[wire.Gate]{
		columns: "ID AGENT PROJECT SOURCE RULE TEXT",
		empty:   "No open gates.",
		row: func(g wire.Gate) []string {
			return []string{g.ID, g.Agent, g.Project, string(g.Source), g.Rule, g.Text + optionsText(g)}
		},
	}, all(a, wire.ListGates))
}

func optionsText(g wire.Gate) string {
	var text strings.Builder
	for i, option := range g.Options {
		fmt.Fprintf(&text, "  [%d] %s", i+1, option)
	}
	return text.String()
}

func (a *app) approveCommand() *cobra.Command {
	return command("approve ID", "Let what a gate holds go ahead", func(ctx context.Context, args []string) error {
		return a.decide(ctx, wire.Decision{ID: args[0], Outcome: wire.Approved})
	})
}

func (a *app) rejectCommand() *cobra.Command {
	var reason string
	c := command("reject ID", "Refuse what a gate holds, and end the agent's turn", func(ctx context.Context, args []string) error {
		return a.decide(ctx, wire.Decision{ID: args[0], Outcome: wire.Rejected, Words: reason})
	})
	c.Flags().StringVar(&reason, "reason", "", "tell the agent this `text`")
	return c
}

func (a *app) answerCommand() *cobra.Command {
	c := command("answer ID TEXT…", "Answer a question; or refuse a command, and have the agent go on with your words", func(ctx context.Context, args []string) error {
		return a.decide(ctx, wire.Decision{ID: args[0], Outcome: wire.Answered, Words: strings.Join(args[1:], " ")})
	})
	c.Example = `  conduit answer 7 Postgres        # an option, by its text
  conduit answer 8 1,3             # or by number, several if the question allows
  conduit answer 9 move it to old/`
	c.Flags().SetInterspersed(false)
	return c
}

func (a *app) decide(ctx context.Context, d wire.Decision) error {
	if err := do(ctx, a, wire.Decide, d); err != nil {
		return err
	}
	return a.println(string(d.Outcome))
}
