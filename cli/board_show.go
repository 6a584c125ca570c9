package cli

import (
	"context"
	"errors"
	"time"

	"conduit/board"
	"conduit/board/view"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store"
	"conduit/tui/panel/workflow"
)

// launched is when this process began. Progress is printed from then, so none of a run
// that it starts is missed.
var launched = time.Now().Truncate(time.Millisecond)

// showBoard follows a root until ctx ends or the person closes the board. Without
// a terminal it is headless.
func (a *app) showBoard(ctx context.Context, root board.Root, headless bool) (err error) {
	if a.paths == (store.Paths{}) {
		a.paths, err = store.Locate()
		if err != nil {
			return err
		}
	}
	where := api.BoardQuery{Root: view.RootToAPI(root)}
	if headless || needTerminal() != nil {
		return a.printProgress(ctx, where)
	}
	settings, err := a.loadConfig()
	if err != nil {
		return err
	}
	// Only the first connection may start a server: a later one must not undo kill-server.
	started := false
	return workflow.Standalone{
		Where: where, Config: settings,
		Connect: func(ctx context.Context) (*rpc.Client, error) {
			if started {
				return a.dialRunning(ctx)
			}
			started = true
			return a.connect(ctx, a.hello())
		},
		Visit: func(agentID string) error {
			// The end of a run is no reason to take a person out of a pane.
			return a.attach(context.WithoutCancel(ctx), attachOptions{agent: agentID, farewell: "Back to the board."})
		},
	}.Show(ctx)
}

func (a *app) printProgress(ctx context.Context, q api.BoardQuery) error {
	// The last lines are fetched after ctx has ended.
	uncancelled := context.WithoutCancel(ctx)
	progress := view.Progress{From: launched}
	client, err := a.connect(uncancelled, a.hello())
	for err == nil {
		err = a.printUntilLost(ctx, client, q, &progress)
		if !errors.Is(err, rpc.ErrLost) {
			break
		}
		client, err = a.dialRunning(uncancelled)
	}
	return err
}

func (a *app) printUntilLost(ctx context.Context, client *rpc.Client, q api.BoardQuery, progress *view.Progress) error {
	defer client.Close()
	for last := false; !last; {
		callCtx := ctx
		last = ctx.Err() != nil
		if last {
			callCtx = context.WithoutCancel(ctx)
			q.Seen = 0
		}
		q.Turn++
		q.Since = progress.Since()
		b, err := api.WatchBoard.Call(callCtx, client, q)
		if callCtx.Err() != nil {
			continue
		} else if err != nil {
			return err
		}
		q.Seen = b.Revision
		for _, line := range progress.Lines(b, time.Now()) {
			if err := a.println(line); err != nil {
				return err
			}
		}
	}
	return nil
}
