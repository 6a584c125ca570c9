package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"conduit/board"
	"conduit/board/simulate"
)

// cardPace is how long a simulated card takes for a person to follow it.
const cardPace = 1800 * time.Millisecond

func (a *app) boardSimulateCommand() *cobra.Command {
	var (
		c           *cobra.Command
		play        simulate.Simulation
		limit, pace positive
	)
	c = command("simulate FILE", "Play a workflow on the board, with no agent and no model", func(ctx context.Context, args []string) error {
		ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		play.File = args[0]
		play.Cap = int(limit)
		play.Pace = pace.milliseconds()
		play.Out = a.out
		play.Root = board.RootAt(cmp.Or(boardLocation(c).Dir, filepath.Join(board.Home, "simulation")))
		var err error
		if wantsBoard(c) {
			err = a.simulateOnBoard(ctx, play)
		} else {
			err = play.Run(ctx, func() {})
		}
		if ctx.Err() != nil {
			return interrupted
		}
		return err
	})
	c.Flags().StringSliceVar(&play.Fail, "fail", nil, "have this `card` fail every check")
	c.Flags().Var(&pace, "pace", "how many `milliseconds` a card takes (default: 1800 on the board, else none)")
	paceFlags(c, &limit, &play.Timing)
	return c
}

// simulateOnBoard ends when the person closes the board, and then prints the progress.
func (a *app) simulateOnBoard(ctx context.Context, play simulate.Simulation) error {
	var lines bytes.Buffer
	play.Pace = cmp.Or(play.Pace, cardPace)
	play.Out = &lines
	playing, stop := context.WithCancel(ctx)
	defer stop()
	begun := make(chan struct{})
	result := make(chan error, 1)
	go func() { result <- play.Run(playing, func() { close(begun) }) }()
	select {
	case err := <-result:
		return err
	case <-begun:
	}
	showErr := a.showBoard(ctx, play.Root, false)
	stop()
	err := <-result
	if errors.Is(err, context.Canceled) {
		err = nil
	}
	_, writeErr := lines.WriteTo(a.out)
	return errors.Join(showErr, err, writeErr)
}
