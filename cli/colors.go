package cli

import (
	"context"
	"os"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/console"
)

// callToStart is call for a method that starts agents. They ask for the terminal's colours
// as they start, so a server that has seen no terminal yet is first told those of this one.
func callToStart[P, R any](ctx context.Context, a *app, method rpc.Method[P, R], params P) (result R, err error) {
	client, err := a.connect(ctx, a.hello())
	if err != nil {
		return result, err
	}
	defer client.Close()
	offerColors(ctx, client)
	return method.Call(ctx, client, params)
}

// offerColors reports no failure: the agents start all the same, and are told of a dark terminal.
func offerColors(ctx context.Context, client *rpc.Client) {
	// A pane would only repeat what the server knows.
	if os.Getenv("CONDUIT_PANE") != "" || !console.InForeground(os.Stdin, os.Stderr) {
		return
	}
	wanted, err := api.WantsColors.Call(ctx, client, rpc.None{})
	if err != nil || !wanted {
		return
	}
	colors, asked := console.QueryColors(os.Stdin, os.Stderr)
	if asked {
		_, _ = api.OfferColors.Call(ctx, client, colors)
	}
}
