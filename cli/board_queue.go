package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"conduit/board"
	"conduit/board/dispatch"
	"conduit/board/view"
	"conduit/internal/api"
	"conduit/store"
)

func (a *app) boardQueueCommands() []*cobra.Command {
	var edit *cobra.Command
	edit = command("edit CARD TEXT", "Replace a card's instruction", func(ctx context.Context, args []string) error {
		return a.changeCards(ctx, boardLocation(edit).Root(), "Edited", api.CardChange{Do: api.EditCard, Text: args[1]}, args[:1])
	})
	return []*cobra.Command{
		a.boardAddCommand(), a.boardStartCommand(), edit,
		a.boardCardsVerb(api.RetryCard, "Give failed cards another attempt", "Queued again:"),
		a.boardCardsVerb(api.DropCard, "Have cards pass with no work", "Dropped"),
	}
}

func (a *app) boardAddCommand() *cobra.Command {
	var c *cobra.Command
	change := api.CardChange{Do: api.AddCard}
	c = command("add TEXT", "Queue a task as a card", func(ctx context.Context, args []string) error {
		change.Text = args[0]
		return a.changeCards(ctx, boardLocation(c).TaskRoot(), "Queued", change, []string{""})
	})
	c.Long = c.Short + `.
It joins the workflow in .conductor if there is one, and else the queue in .conductor/queue.
With - as TEXT, the task is read from standard input.`
	c.Flags().StringSliceVar(&change.After, "after", nil, "wait for this `card`")
	return c
}

func (a *app) boardCardsVerb(verb api.CardVerb, short, done string) *cobra.Command {
	var c *cobra.Command
	c = command(string(verb)+" CARD…", short, func(ctx context.Context, cards []string) error {
		return a.changeCards(ctx, boardLocation(c).Root(), done, api.CardChange{Do: verb}, cards)
	})
	return c
}

func (a *app) boardStartCommand() *cobra.Command {
	var d dispatchOptions
	d.command = command("start", "Give the cards that are not done to workers", func(ctx context.Context, _ []string) error {
		root := boardLocation(d.command).Root()
		if d.log == "" { // the dispatcher's own pane finds this done
			if err := root.PrepareStart(); err != nil {
				return err
			}
		}
		return a.dispatch(ctx, d, root, func(ctx context.Context, d *dispatch.Dispatcher) error { return d.Dispatch(ctx) })
	})
	d.command.Long = d.command.Short + ".\nIt is `dispatch`, but first starts a run if there is none, and ends any pause."
	return d.withRunFlags()
}

// changeCards makes a change to each of the cards, and says what comes next.
func (a *app) changeCards(ctx context.Context, root board.Root, done string, change api.CardChange, cards []string) error {
	if change.Text == "-" {
		text, err := io.ReadAll(io.LimitReader(store.TextReader(os.Stdin), 2*board.MaxTask))
		if err != nil {
			return err
		}
		change.Text = string(text)
	}
	change.Root = view.RootToAPI(root)
	var run *board.Status
	for _, card := range cards {
		change.Card = card
		id, err := a.changeCard(ctx, root, change)
		if err != nil {
			return err
		}
		run, err = root.ReadStatus()
		if err != nil {
			return err
		}
		e, err := run.Find(board.ID(id))
		if err != nil {
			return err
		}
		if err := a.boardPrintf("%s %s.", done, e); err != nil {
			return err
		}
	}
	switch {
	case run.State == board.Failed:
		return a.boardPrintf("The run has failed: %s.", run.NextStep())
	case run.State == board.Done || root.Dispatcher() != nil:
		return nil
	}
	return a.boardPrintf("%s starts the workers.", root.Command("start"))
}

// changeCard needs no server, unless a dispatcher would act on the change. The server
// then refuses it to an agent, which may not start workers.
func (a *app) changeCard(ctx context.Context, root board.Root, change api.CardChange) (id string, err error) {
	if root.Dispatcher() == nil {
		return view.ChangeCard(change)
	}
	id, err = call(ctx, a, api.ChangeCard, change)
	if err != nil {
		return "", fmt.Errorf("change a card of a run under way: %w", err)
	}
	return id, nil
}
