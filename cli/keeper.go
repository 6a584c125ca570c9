package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/keeper"
)

func (a *app) keeperCommands() []*cobra.Command {
	return []*cobra.Command{
		takesText(command("ask TEXT…", "Ask Luna about any project, or to propose something", func(ctx context.Context, args []string) error {
			return a.ask(ctx, strings.Join(args, " "))
		})),
		parent("keeper", "Luna's conversation and tools",
			a.keeperHistoryCommand(),
			command("clear", "Forget the conversation with Luna", func(ctx context.Context, _ []string) error {
				return do(ctx, a, api.ClearKeeper, rpc.None{})
			}),
			command("mcp", "Serve Luna's tools on stdio", func(ctx context.Context, _ []string) error {
				use := func(ctx context.Context, c api.KeeperToolCall) (string, error) {
					return call(ctx, a, api.UseKeeperTool, c)
				}
				return keeper.ServeMCP(ctx, use, Version(), os.Stdin, a.out)
			}),
		),
	}
}

func (a *app) keeperHistoryCommand() *cobra.Command {
	return listing(a, "history", "List the conversation with Luna", table[api.KeeperEntry]{
		columns: "TIME FROM FAULT TEXT",
		empty:   "Nothing has been asked yet.",
		row:     func(e api.KeeperEntry) []string { return []string{clock(e.Time), string(e.Role), e.Error, e.Text} },
	}, func(ctx context.Context, _ []string) ([]api.KeeperEntry, error) {
		update, err := call(ctx, a, api.ReadKeeper, api.KeeperQuery{})
		return append([]api.KeeperEntry{}, update.Entries...), err
	})
}

// ask prints Luna's reply on standard output, and everything else on standard error.
func (a *app) ask(ctx context.Context, question string) error {
	client, err := a.connect(ctx, a.hello())
	if err != nil {
		return err
	}
	defer client.Close()
	listening, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	reply, err := api.AskKeeper.Call(ctx, client, question)
	if err != nil {
		return err
	}
	update, err := api.ReadKeeper.Call(ctx, client, api.KeeperQuery{After: reply.Revision})
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Your question, and what %s reads for it, goes to %s.\n", update.Name, textfmt.VisibleLine(update.Destination))

	reply, err = a.printReply(listening, client, reply)
	for _, id := range reply.Proposals {
		fmt.Fprintf(os.Stderr, "Proposal %s waits for you: read it with `conduit gates`, then `conduit approve %[1]s` or `conduit reject %[1]s`.\n", id)
	}
	switch {
	case listening.Err() != nil:
		stop() // a second Ctrl-C need not wait for the server
		_, err = api.InterruptKeeper.Call(ctx, client, rpc.None{})
		return errors.Join(errors.New("interrupted"), err)
	case reply.Error != "":
		return errors.New(reply.Error)
	}
	return err
}

// printReply prints a reply as it grows, and returns it as last seen.
func (a *app) printReply(ctx context.Context, client *rpc.Client, reply api.KeeperEntry) (api.KeeperEntry, error) {
	printed := 0
	defer func() {
		if printed > 0 {
			fmt.Fprintln(a.out)
		}
	}()
	for after := reply.Revision; reply.Open; {
		update, err := api.ReadKeeper.Call(ctx, client, api.KeeperQuery{After: after, Wait: true})
		if err != nil {
			return reply, err
		}
		after = update.Revision
		if reply.ID < update.Oldest {
			return reply, errors.New("the conversation was cleared")
		}
		if i := slices.IndexFunc(update.Entries, func(e api.KeeperEntry) bool { return e.ID == reply.ID }); i >= 0 {
			reply = update.Entries[i]
		}
		text := textfmt.Visible(strings.TrimSpace(reply.Text))
		if _, err := fmt.Fprint(a.out, text[min(printed, len(text)):]); err != nil {
			return reply, err
		}
		printed = len(text)
	}
	return reply, nil
}
