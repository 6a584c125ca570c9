package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"conduit/board"
	"conduit/board/compile"
	"conduit/board/integrate"
	"conduit/board/learn"
	"conduit/board/model"
	"conduit/board/shaping"
	"conduit/internal/textfmt"
)

const stageAttempts = 5

func (a *app) boardCompileCommands() []*cobra.Command {
	return []*cobra.Command{
		a.boardCompileCommand(), a.boardDecomposeCommand(), a.boardOrderCommand(), a.boardAuditCommand(),
		a.boardIntegrateCommand(), a.boardLearnCommand(), a.boardBackfillCommand(),
	}
}

// modelVerb builds a verb that may ask a model. The stage's Model is nil if there
// is none. With attempts above 0, the verb takes --max-attempts.
func (a *app) modelVerb(use, short string, attempts int, run func(context.Context, board.Root, shaping.Stage, []string) error) *cobra.Command {
	// Progress that cannot be printed is no reason to stop.
	stage := shaping.Stage{Attempts: 1, Log: func(line string) { _ = a.println(line) }}
	c := boardVerb(use, short, func(ctx context.Context, root board.Root, args []string) (err error) {
		if stage.Attempts < 1 {
			return errors.New("--max-attempts must be 1 or more")
		}
		stage.Model, err = model.Choose(a.paths, os.Environ())
		if err != nil && !errors.Is(err, model.ErrNone) {
			return err
		}
		// The model's program is in a session of its own, which only this ends.
		ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
		defer stop()
		return run(ctx, root, stage, args)
	})
	delete(c.Annotations, noStateDir)
	if attempts > 0 {
		c.Flags().IntVar(&stage.Attempts, "max-attempts", attempts, "give up after `n` drafts")
	}
	return c
}

// requiredSkill adds --skill to a verb that cannot do without.
func requiredSkill(c *cobra.Command, path *string) {
	c.Flags().StringVarP(path, "skill", "s", "", "the skill's `file`")
	_ = c.MarkFlagRequired("skill")
}

func (a *app) boardCompileCommand() *cobra.Command {
	var (
		c   *cobra.Command
		o   compile.Options
		dir string
	)
	c = a.modelVerb("compile", "Turn a skill into a workflow", 0, func(ctx context.Context, root board.Root, s shaping.Stage, _ []string) error {
		if where := boardLocation(c); dir != "" || where.Status == "" && where.Workflow == "" {
			root = board.RootAt(cmp.Or(dir, where.Dir, filepath.Join(board.Home, board.Slug(compile.Name(o.Name, o.Skill)))))
		}
		o.Model = s.Model
		compiled, err := compile.Compile(ctx, root, o, s.Log)
		if err != nil || compiled {
			return err
		}
		return a.boardPrintf("%s is up to date; --force compiles it again.", root.WorkflowPath)
	})
	requiredSkill(c, &o.Skill)
	c.Flags().StringVar(&o.Name, "name", "", "the workflow's `name` (default: that of the skill's folder)")
	c.Flags().StringVar(&dir, "out-dir", "", "the `folder` to write (default: .conductor/NAME)")
	c.Flags().BoolVar(&o.Force, "force", false, "ask the model, whatever is compiled or cached")
	c.Flags().BoolVar(&o.NoCache, "no-cache", false, "as --force, and cache nothing")
	c.Flags().StringVar(&o.CacheDir, "cache-dir", "", "the `folder` of cached plans")
	c.Flags().BoolVar(&o.DiscardEdits, "discard-edits", false, "leave your edits to the cards out of the new plan")
	return c
}

// cardsPath is cards.json in the flat root, or in the one that a flag names.
func cardsPath(c *cobra.Command) string {
	where := boardLocation(c)
	if where.Status == "" && where.Workflow == "" {
		return board.RootAt(cmp.Or(where.Dir, board.Home)).CardsPath()
	}
	return where.Root().CardsPath()
}

func (a *app) boardDecomposeCommand() *cobra.Command {
	var (
		c         *cobra.Command
		path, out string
		resume    bool
	)
	c = a.modelVerb("decompose", "Split a skill into cards", stageAttempts, func(ctx context.Context, _ board.Root, s shaping.Stage, _ []string) error {
		skill, err := compile.ReadSkill(path)
		if err != nil {
			return err
		}
		return compile.Decompose(ctx, s, skill, cmp.Or(out, cardsPath(c)), resume)
	})
	requiredSkill(c, &path)
	c.Flags().StringVar(&out, "out", "", "the `file` to write (default: .conductor/cards.json)")
	c.Flags().BoolVar(&resume, "resume", false, "go on from the last rejected cards")
	return c
}

func (a *app) boardOrderCommand() *cobra.Command {
	var (
		c                *cobra.Command
		cards, out, name string
	)
	c = a.modelVerb("order", "Make a workflow of cards, by their dependencies", stageAttempts, func(ctx context.Context, _ board.Root, s shaping.Stage, _ []string) error {
		cards = cmp.Or(cards, cardsPath(c))
		return compile.Order(ctx, s, cards, cmp.Or(out, boardLocation(c).Workflow, board.RootAt(filepath.Dir(cards)).WorkflowPath), name)
	})
	c.Flags().StringVar(&cards, "cards", "", "the `file` to read (default: .conductor/cards.json)")
	c.Flags().StringVar(&out, "out", "", "the `file` to write (default: workflow.json beside the cards)")
	c.Flags().StringVar(&name, "name", "", "the workflow's `name`")
	return c
}

func (a *app) boardAuditCommand() *cobra.Command {
	c := a.modelVerb("order-audit", "Have a model look for faults in a workflow's dependencies", 0, func(ctx context.Context, root board.Root, s shaping.Stage, _ []string) error {
		if err := compile.Audit(ctx, s.Model, root); err != nil {
			return err
		}
		return a.boardPrintf("The order of %s passes the audit.", root.WorkflowPath)
	})
	c.Flags().Int("sample", 0, "ignored: the audit takes every card, and not `n` of them")
	return c
}

func (a *app) boardIntegrateCommand() *cobra.Command {
	var path, runID string
	c := a.modelVerb("integrate", "Work open insights into the workflow", integrate.DefaultAttempts, func(ctx context.Context, root board.Root, s shaping.Stage, _ []string) error {
		if _, err := os.Stat(root.Dir); err != nil {
			return errors.New("there is no workflow in " + root.Dir + "; --dir names its folder")
		}
		o := integrate.Options{Model: s.Model, RunID: runID, Attempts: s.Attempts}
		if path != "" {
			skill, err := compile.ReadSkill(path)
			if err != nil {
				return err
			}
			o.Skill = skill.Text
		}
		result, err := integrate.Run(ctx, root, o, s.Log)
		if err != nil || result.Handled() > 0 {
			return err
		}
		return a.boardPrintf("No insight is open.")
	})
	c.Flags().StringVar(&path, "skill", "", "the skill's `file`, as background for the model")
	c.Flags().StringVar(&runID, "run-id", "", "the `id` of the run that the changes are for")
	return c
}

func (a *app) boardLearnCommand() *cobra.Command {
	return a.modelVerb("learn-card CARD", "Note what a done card teaches the next run", 0, func(ctx context.Context, root board.Root, s shaping.Stage, args []string) error {
		run, err := root.ReadStatus()
		if err != nil {
			return err
		}
		e, err := run.Find(board.ID(args[0]))
		if err != nil {
			return err
		}
		item, added, err := learn.Card(ctx, s.Model, run, e)
		switch {
		case err != nil: // learning is a bonus, and fails no script
			return a.boardPrintf("Nothing was learned from %s: %v", e, err)
		case added:
			return a.boardPrintf("Learned %s: %s", item.ID, item.Detail)
		}
		return a.boardPrintf("Nothing was learned from %s.", e)
	})
}

func (a *app) boardBackfillCommand() *cobra.Command {
	var dryRun bool
	c := a.modelVerb("backfill-summaries [STATUS]", "Write the display lines that verdicts lack", 0, func(ctx context.Context, root board.Root, s shaping.Stage, args []string) error {
		if len(args) > 0 {
			root = board.Location{Status: args[0]}.Root()
		}
		n, err := learn.Backfill(ctx, s.Model, root, dryRun, s.Log)
		if err != nil {
			return err
		} else if dryRun {
			return a.boardPrintf("Would repair %s.", textfmt.Count(n, "verdict"))
		}
		return a.boardPrintf("Repaired %s.", textfmt.Count(n, "verdict"))
	})
	c.Flags().BoolVar(&dryRun, "dry-run", false, "print the lines, and change nothing")
	return c
}
