package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"conduit/agent"
	"conduit/wire"
	"conduit/workspace/team"
)

func (a *app) teamCommands() []*cobra.Command {
	return []*cobra.Command{takesText(a.chatCommand()), a.activityCommand(), a.wikiCommand(), a.sharedCommand(), a.mcpCommand()}
}

func (a *app) chatCommand() *cobra.Command {
	return listing(a, "chat [TEXT…]", "Post to the project's agents, or to those named first with @; or list the chat", table[wire.ChatMessage]{
		columns: "TIME FROM TO LABEL DELIVERY TEXT",
		empty:   "Nothing has been said yet.",
		row: func(m wire.ChatMessage) []string {
			return []string{clock(m.Time), m.From, m.To, m.Label, receiptsText(m.Receipts), m.Text}
		},
	}, func(ctx context.Context, args []string) ([]wire.ChatMessage, error) {
		if len(args) == 0 {
			return call(ctx, a, wire.ListChat, wire.ChatQuery{})
		}
		posted, err := deliver(ctx, a, wire.PostChat, wire.ChatPost{ID: rand.Text(), Text: strings.Join(args, " ")})
		if err == nil && len(posted.Receipts) == 0 {
			warn("no agent runs in this project, so none got it")
		}
		return []wire.ChatMessage{posted}, err
	})
}

func receiptsText(receipts []wire.Receipt) string {
	var parts []string
	for _, r := range receipts {
		if r.Failed != "" {
			parts = append(parts, r.Agent+" failed: "+r.Failed)
		} else {
			parts = append(parts, r.Agent+" "+deliveryText(r.Delivery))
		}
	}
	return strings.Join(parts, "; ")
}

var activityTable = table[wire.Activity]{
	columns: "TIME KIND AGENT TEXT",
	empty:   "No activity matches.",
	row:     func(e wire.Activity) []string { return []string{clock(e.Time), string(e.Kind), e.Agent, e.Text} },
}

func (a *app) activityCommand() *cobra.Command {
	var q wire.ActivityQuery
	var follow, asJSON bool
	c := command("activity [TEXT]", "List what has happened in the project", func(ctx context.Context, args []string) error {
		if q.Text = cmp.Or(args...); q.Kind != "" && !slices.Contains(wire.ActivityKinds, q.Kind) {
			return usageError{fmt.Errorf("there is no kind %q; the kinds are %s", q.Kind, wire.ActivityKinds)}
		}
		if q.Within < 0 {
			return usageError{errors.New("--since is a stretch of time back from now, such as 1h")}
		}
		if project, name, found := strings.Cut(q.Agent, "/"); found {
			a.project, q.Agent = project, name
		}
		log, err := call(ctx, a, wire.ListActivity, q)
		switch {
		case err != nil:
			return err
		case follow:
			return a.followActivity(ctx, q, log.Events, asJSON)
		}
		return activityTable.show(a.out, log.Events, asJSON)
	})
	c.Flags().StringVar((*string)(&q.Kind), "kind", "", fmt.Sprintf("only this `kind`, of %s", wire.ActivityKinds))
	c.Flags().StringVar(&q.Agent, "agent", "", "only this `agent`'s")
	c.Flags().DurationVar(&q.Within, "since", 0, "only the last stretch of time, such as 1h")
	c.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing; with --json, an object a line")
	jsonFlag(c, &asJSON)
	return c
}

func (a *app) followActivity(ctx context.Context, q wire.ActivityQuery, events []wire.Activity, asJSON bool) (err error) {
	for q.Wait = true; err == nil; {
		for _, e := range events {
			if q.After = e.Time; asJSON {
				err = json.NewEncoder(a.out).Encode(e)
			} else {
				err = a.println(wire.VisibleLine(fmt.Sprintf("%s  %-10s  %s  %s", clock(e.Time), e.Kind, e.Agent, e.Text)))
			}
		}
		if err == nil {
			var log wire.ActivityLog
			log, err = callThroughRestarts(ctx, a, wire.ListActivity, q)
			events = log.Events
		}
	}
	return err
}

func (a *app) mcpCommand() *cobra.Command {
	var socket string
	c := command(agent.MCPCommand, "Serve the team's tools on stdio, for the agent that it is started under", func(ctx context.Context, _ []string) error {
		dial := func(ctx context.Context) (*wire.Client, error) {
			if socket == "" {
				return a.connect(ctx, a.hello())
			}
			return dialSocket(ctx, socket, a.hello())
		}
		if err := team.ServeMCP(ctx, dial, Version(), os.Stdin, a.out); !errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	})
	c.Flags().StringVar(&socket, "socket", "", "reach the server at this `path`, since agents start it with few variables")
	return c
}
