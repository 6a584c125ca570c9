package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"conduit/board"
	"conduit/board/compile"
	"conduit/board/dispatch"
)

func (a *app) boardRunCommands() []*cobra.Command {
	return []*cobra.Command{a.boardRunCommand(), a.boardDispatchCommand(), a.boardRunCardCommand(), a.boardSimulateCommand()}
}

func (a *app) boardRunCommand() *cobra.Command {
	var (
		d dispatchOptions
		o compile.Options
	)
	d.command = command("run SKILL", "Compile a skill if need be, apply what was learned, and run it", func(ctx context.Context, args []string) error {
		if _, err := compile.ReadSkill(args[0]); err != nil {
			return err
		}
		o.Skill = args[0]
		where := boardLocation(d.command)
		if where.Status != "" || where.Workflow != "" {
			return errors.New("run keeps a skill's files together; name their folder with --dir")
		}
		if where.Dir == "" {
			where.Dir = filepath.Join(board.Home, board.Slug(compile.Name(o.Name, o.Skill)))
		}
		return a.dispatch(ctx, d, board.RootAt(where.Dir), func(ctx context.Context, d *dispatch.Dispatcher) error {
			o.Model = d.Checker
			return d.RunSkill(ctx, o)
		})
	})
	d.command.Long = d.command.Short + `.

It runs whatever is not done; if all is done, or --input is another, it runs afresh.
The run goes on under the server if you close the board or the terminal. SIGINT and
SIGTERM stop it.`
	d.command.Flags().StringVar(&o.Name, "name", "", "the workflow's `name` (default: that of the skill's folder)")
	d.command.Flags().BoolVar(&o.Force, "force", false, "compile again, whatever is compiled or cached")
	return d.withRunFlags()
}

func (a *app) boardDispatchCommand() *cobra.Command {
	var d dispatchOptions
	d.command = command("dispatch", "Give the cards of a started run to workers, until it ends", func(ctx context.Context, _ []string) error {
		root := boardLocation(d.command).Root()
		if _, err := root.ReadStatus(); err != nil {
			return err
		}
		return a.dispatch(ctx, d, root, func(ctx context.Context, d *dispatch.Dispatcher) error { return d.Dispatch(ctx) })
	})
	return d.withRunFlags()
}

func (a *app) boardRunCardCommand() *cobra.Command {
	var (
		d          = dispatchOptions{linesOnly: true}
		printBrief bool
	)
	d.command = command("run-card CARD", "Give one card to one worker, and have it checked", func(ctx context.Context, args []string) error {
		root := boardLocation(d.command).Root()
		s, e, err := dispatch.Workable(root, board.ID(args[0]))
		if err != nil {
			return err
		}
		if printBrief {
			return a.boardPrintf("%s", dispatch.Brief(s, e, dispatch.Briefing{Program: ownProgram()}))
		}
		return a.dispatch(ctx, d, root, func(ctx context.Context, d *dispatch.Dispatcher) error { return d.RunCard(ctx, e.ID) })
	})
	d.command.Flags().Var(&d.timeoutMS, "timeout", "end the worker after this many `milliseconds` (default: worker_timeout in the settings)")
	d.command.Flags().BoolVar(&printBrief, "print-brief", false, "print the worker's brief, and start nothing")
	return d.withLogFlag()
}

// dispatchOptions is what the verbs that start workers share.
type dispatchOptions struct {
	command        *cobra.Command
	cap, timeoutMS positive
	timing         bool
	input          string
	linesOnly      bool
	// worker names the kind of worker, or is empty for the default.
	worker string
	// log is set in the dispatcher's own pane. Its follower reads that file.
	log string
}

func (d *dispatchOptions) withRunFlags() *cobra.Command {
	paceFlags(d.command, &d.cap, &d.timing)
	d.command.Flags().StringVar(&d.input, "input", "", "`text` that every worker is given, such as what the run is about")
	d.command.Flags().Bool("no-prewarm", false, "ignored: no workers are started to warm up")
	return d.withLogFlag()
}

func paceFlags(c *cobra.Command, limit *positive, timing *bool) {
	c.Flags().Var(limit, "cap", "run at most this `number` of cards at once (default 6)")
	c.Flags().BoolVar(timing, "timing", false, "write a report of where the time went")
}

const logFlag = "dispatcher-log"

func (d *dispatchOptions) withLogFlag() *cobra.Command {
	d.command.Flags().StringVar(&d.worker, "worker", "", "the `kind` of worker: claude or codex (default: the first that you have)")
	d.command.Flags().StringVar(&d.log, logFlag, "", "")
	d.command.Flag(logFlag).Hidden = true
	return d.command
}

// ownProgram is how a worker calls this very binary.
func ownProgram() string {
	if path, err := os.Executable(); err == nil && filepath.Base(path) != boardLink {
		return path
	}
	return "conduit"
}
