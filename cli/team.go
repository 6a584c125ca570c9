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

	"conduit/agent/launch"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/workspace/team"
)

func (a *app) teamCommands() []*cobra.Command {
	return []*cobra.Command{takesText(a.chatCommand()), a.activityCommand(), a.wikiCommand(), a.sharedCommand(), a.mcpCommand()}
}

func (a *app) chatCommand() *cobra.Command {
	return listing(a, "chat [TEXT…]", "Post to the project's agents, or to those named first with @; or list the chat", table[api.ChatMessage]{
		columns: "TIME FROM TO LABEL DELIVERY TEXT",
		empty:   "Nothing has been said yet.",
		row: func(m api.ChatMessage) []string {
			return []string{clock(m.Time), m.From, m.To, m.Label, receiptsText(m.Receipts), chatLines(m)[0]}
		},
		more: func(m api.ChatMessage) []string { return chatLines(m)[1:] },
	}, func(ctx context.Context, args []string) ([]api.ChatMessage, error) {
		if len(args) == 0 {
			return call(ctx, a, api.ListChat, api.ChatQuery{})
		}
		posted, err := deliver(ctx, a, api.PostChat, api.ChatPost{ID: rand.Text(), Text: strings.Join(args, " ")})
		if err == nil && len(posted.Receipts) == 0 {
			warn("no agent runs in this project, so none got it")
		}
		return []api.ChatMessage{posted}, err
	})
}

// chatLines gives an agent's reply a row for each of its lines, and any other message one row.
func chatLines(m api.ChatMessage) []string {
	if m.Label != api.ReplyLabel {
		return []string{m.Text}
	}
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(strings.TrimSpace(m.Text)), "\n")
}

func receiptsText(receipts []api.Receipt) string {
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

var activityTable = table[api.Activity]{
	columns: "TIME KIND AGENT TEXT",
	empty:   "No activity matches.",
	row:     func(e api.Activity) []string { return []string{clock(e.Time), string(e.Kind), e.Agent, e.Text} },
}

func (a *app) activityCommand() *cobra.Command {
	var q api.ActivityQuery
	var follow, asJSON bool
	c := command("activity [TEXT]", "List what has happened in the project", func(ctx context.Context, args []string) error {
		q.Text = cmp.Or(args...)
		if q.Kind != "" && !slices.Contains(api.ActivityKinds, q.Kind) {
			return usageError{fmt.Errorf("there is no kind %q; the kinds are %s", q.Kind, api.ActivityKinds)}
		}
		if q.Within < 0 {
			return usageError{errors.New("--since is a stretch of time back from now, such as 1h")}
		}
		if project, name, found := strings.Cut(q.Agent, "/"); found {
			a.project = project
			q.Agent = name
		}
		log, err := call(ctx, a, api.ListActivity, q)
		switch {
		case err != nil:
			return err
		case follow:
			return a.followActivity(ctx, q, log.Events, asJSON)
		}
		return activityTable.show(a.out, log.Events, asJSON)
	})
	c.Flags().StringVar((*string)(&q.Kind), "kind", "", fmt.Sprintf("only this `kind`, of %s", api.ActivityKinds))
	c.Flags().StringVar(&q.Agent, "agent", "", "only this `agent`'s")
	c.Flags().DurationVar(&q.Within, "since", 0, "only the last stretch of time, such as 1h")
	c.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing; with --json, an object a line")
	jsonFlag(c, &asJSON)
	return c
}

func (a *app) followActivity(ctx context.Context, q api.ActivityQuery, events []api.Activity, asJSON bool) (err error) {
	q.Wait = true
	for err == nil {
		for _, e := range events {
			q.After = e.Time
			if asJSON {
				err = json.NewEncoder(a.out).Encode(e)
			} else {
				err = a.println(textfmt.VisibleLine(fmt.Sprintf("%s  %-10s  %s  %s", clock(e.Time), e.Kind, e.Agent, e.Text)))
			}
		}
		if err == nil {
			var log api.ActivityLog
			log, err = callThroughRestarts(ctx, a, api.ListActivity, q)
			events = log.Events
		}
	}
	return err
}

func (a *app) mcpCommand() *cobra.Command {
	var socket string
	c := command(launch.MCPCommand, "Serve the team's tools on stdio, for the agent that it is started under", func(ctx context.Context, _ []string) error {
		dial := func(ctx context.Context) (*rpc.Client, error) {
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
