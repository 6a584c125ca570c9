package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"conduit/board"
	"conduit/board/dispatch"
	"conduit/board/model"
	"conduit/board/worker"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

const (
	interrupted exitStatus = 130
	// errorPrefix starts the line with the dispatcher's error, if it fails.
	errorPrefix = "conduit: "
)

type dispatcherJob func(context.Context, *dispatch.Dispatcher) error

// dispatch runs a job in a pane of its own, where it outlives this terminal: the
// same command starts again there, and this one follows it.
func (a *app) dispatch(ctx context.Context, d dispatchOptions, root board.Root, job dispatcherJob) error {
	if d.log == "" {
		return a.followDispatcher(ctx, d, root)
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	out := a.out
	// A dispatcher that is restarted has no follower, and so no log.
	if log, err := os.OpenFile(d.log, os.O_WRONLY|os.O_APPEND, 0); err == nil {
		defer os.Remove(d.log)
		defer log.Close()
		out = io.MultiWriter(log, out)
	}
	err := a.runDispatcher(ctx, d, root, out, job)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		fmt.Fprintln(out, "Stopped. The same command takes the run up again.")
		return interrupted
	default:
		fmt.Fprintln(out, errorPrefix+textfmt.Visible(err.Error()))
		return exitStatus(1)
	}
}

func (a *app) runDispatcher(ctx context.Context, d dispatchOptions, root board.Root, out io.Writer, job dispatcherJob) error {
	var descendants positive
	if err := errors.Join(d.cap.orVariable("CONDUCTOR_MAX_CONCURRENCY"), descendants.orVariable("CONDUCTOR_WORKER_CAP")); err != nil {
		return err
	}
	choice, err := worker.Choose(d.worker, os.Getenv("CONDUCTOR_WORKER_CMD"), func() ([]api.Kind, error) {
		return callThroughRestarts(ctx, a, api.ListKinds, rpc.None{})
	})
	if err != nil {
		return err
	}
	checker, err := model.Choose(a.paths, os.Environ())
	if err != nil && !errors.Is(err, model.ErrNone) {
		return err
	}
	scratch, err := os.MkdirTemp("", "conduit-briefs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	limits := worker.Limits{
		Time:        cmp.Or(d.timeoutMS.milliseconds(), worker.DefaultLimits.Time),
		Descendants: cmp.Or(int(descendants), worker.DefaultLimits.Descendants),
	}
	dispatcher, err := dispatch.Claim(ctx, dispatch.Config{
		Root: root, Checker: checker, Learner: checker, Cap: int(d.cap), Timing: d.timing,
		Host:   &worker.Panes{Choice: choice, Limits: limits, Hello: a.hello(), Dial: a.dial, Scratch: scratch, Timed: d.timing},
		Worker: fmt.Sprintf("%s, %s", choice, limits), Program: ownProgram(), Out: out,
	})
	if err != nil {
		return err
	}
	defer dispatcher.Close()
	return job(ctx, dispatcher)
}
