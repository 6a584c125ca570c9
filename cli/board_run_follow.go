package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"conduit/agent/adapter"
	"conduit/board"
	"conduit/internal/api"
)

// followDispatcher starts a dispatcher, shows its run, and ends as it does. SIGINT
// and SIGTERM are passed on; anything else that ends this process leaves the run going.
func (a *app) followDispatcher(ctx context.Context, d dispatchOptions, root board.Root) error {
	stopping, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	// A file, unlike a pipe, never holds the run up for a follower that is slow or stopped.
	log, err := os.CreateTemp("", "conduit-run-")
	if err != nil {
		return err
	}
	defer os.Remove(log.Name())
	defer log.Close()
	began := time.Now()
	pane, err := call(ctx, a, api.StartAgent, api.NewAgent{Kind: adapter.Dispatcher, Dir: ".", Args: dispatcherArgs(d.command, log.Name())})
	if err != nil {
		return fmt.Errorf("start the dispatcher: %w", err)
	}
	running, ended := context.WithCancelCause(ctx)
	go func() { ended(a.awaitDispatcher(ctx, pane)) }()
	// Deferred last, so that leaving a run to go on does not stop it.
	defer context.AfterFunc(stopping, func() {
		if running.Err() == nil {
			_ = syscall.Kill(pane.PID, syscall.SIGTERM) // it may just have ended
		}
	})()

	lines := &logReader{from: bufio.NewReader(log), to: a.out}
	if !d.linesOnly && wantsBoard(d.command) {
		showing, hide := context.WithCancel(stopping)
		defer hide()
		context.AfterFunc(running, func() {
			// The board stays for the end of a run, but would hide any other error.
			if !errors.Is(context.Cause(running), exitStatus(0)) && !failedSince(root, began) {
				hide()
			}
		})
		if err := a.showBoard(showing, root, false); err != nil {
			warn(err.Error())
		} else if running.Err() == nil && stopping.Err() == nil {
			lines.copy()
			return a.boardPrintf("The run goes on: `conduit board` shows it, and `conduit stop %s` stops it.", pane.Name)
		}
	}
	lines.follow(running, log.Name())
	switch end := context.Cause(running); {
	case errors.Is(end, exitStatus(0)):
		return nil
	case stopping.Err() != nil:
		return interrupted
	default:
		return end
	}
}

func wantsBoard(c *cobra.Command) bool { return !boardHeadless(c) && needTerminal() == nil }

func failedSince(root board.Root, since time.Time) bool {
	s, err := root.ReadStatus()
	if err != nil || s.State != board.Failed {
		return false
	}
	_, latest := s.LatestBeat()
	return latest.At.Time().After(since)
}

// dispatcherArgs is c's command line, for the dispatcher's pane.
func dispatcherArgs(c *cobra.Command, log string) []string {
	args := []string{"board", c.Name(), "--" + logFlag, log}
	c.Flags().Visit(func(f *pflag.Flag) {
		if f.Name != "port" {
			args = append(args, "--"+f.Name+"="+f.Value.String())
		}
	})
	return append(append(args, "--"), c.Flags().Args()...)
}

// awaitDispatcher returns its exitStatus, having removed its pane, or else why it has none.
func (a *app) awaitDispatcher(ctx context.Context, pane api.Agent) error {
	exited, err := callThroughRestarts(ctx, a, api.WaitAgent, api.Wait{Agent: pane.ID, States: []api.State{api.Exited}})
	if err != nil {
		return fmt.Errorf("the dispatcher has gone, and the same command takes the run up again: %w", err)
	}
	if code := exited.ExitCode; code == nil || *code > 1 && *code != int(interrupted) || *code < 0 {
		return fmt.Errorf("the dispatcher was killed or crashed (see `conduit capture %s`); the same command takes the run up again", pane.Name)
	}
	_, _ = callThroughRestarts(ctx, a, api.RemoveAgent, api.Removal{Agent: pane.ID}) // at worst its screen stays
	return exitStatus(*exited.ExitCode)
}

// logReader prints a dispatcher's log, and its error to standard error.
type logReader struct {
	from    *bufio.Reader
	to      io.Writer
	partial string
}

// follow copies lines as they are written, until ctx ends. If the file cannot be
// watched, they come at the end.
func (r *logReader) follow(ctx context.Context, path string) {
	var written chan fsnotify.Event
	if watcher, err := fsnotify.NewWatcher(); err == nil {
		defer watcher.Close()
		written = watcher.Events
		_ = watcher.Add(path)
	}
	for ctx.Err() == nil {
		r.copy()
		select {
		case <-written:
		case <-ctx.Done():
		}
	}
	r.copy()
}

func (r *logReader) copy() {
	for {
		text, err := r.from.ReadString('\n')
		r.partial += text
		if err != nil {
			return
		}
		if strings.HasPrefix(r.partial, errorPrefix) {
			r.to = os.Stderr
		}
		fmt.Fprint(r.to, r.partial)
		r.partial = ""
	}
}
