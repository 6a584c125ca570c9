// Package compile turns a skill into a workflow: a model composes the cards and
// then their order, and separate calls check each until it passes.
//
// Nothing is guessed without a model. A compile that fails leaves the plan as it
// was. One that replaces the plan carries over the edits made by hand, and reopens
// the insights that were in it.
package compile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"conduit/board"
	"conduit/board/model"
	"conduit/board/shaping"
	"conduit/internal/textfmt"
)

const (
	attempts          = 15
	decomposeTitle    = "Create cards"
	orderTitle        = "Map dependencies"
	decompositionFile = "decomposition-check.json"
	orderingFile      = "order-check.json"
	auditFile         = "order-audit.json"
	metaFile          = "compile-meta.json"
)

// Options say what to compile.
type Options struct {
	// Skill is a path. Name defaults to that of its folder.
	Skill, Name string
	// Model may be nil, which is model.ErrNone if there is anything to compile.
	Model model.Model
	// Force asks the model whatever is compiled or cached. NoCache does too, and keeps nothing.
	Force, NoCache bool
	// DiscardEdits leaves out of the new plan what was edited by hand.
	DiscardEdits bool
	// CacheDir defaults to CONDUCTOR_CACHE_DIR, else ~/.conductor/cache/skills.
	CacheDir string
}

// meta is compile-meta.json: what the root's plan was made from.
type meta struct {
	Skill      string     `json:"skill"`
	SkillHash  string     `json:"skill_hash"`
	Key        string     `json:"cache_key"`
	CacheHit   bool       `json:"cache_hit"`
	Model      string     `json:"model"`
	CompiledAt board.Time `json:"compiled_at"`
	// Steps are the cards as the model made them, to tell later what was edited by hand.
	Steps []board.Card `json:"compiled_steps,omitzero"`
}

type compilation struct {
	Options
	root  board.Root
	say   shaping.Logger
	skill Skill
	name  string
	plan  plan
	// previous are the cards of the last compile, or nil if they are not known.
	previous []board.Card
}

// SkillOf returns the path of the skill that a root's plan was compiled from, or "".
func SkillOf(root board.Root) string {
	last, _ := board.ReadJSON[meta](root.Path(metaFile)) // a plan may be written by hand
	return last.Skill
}

// IfNeeded compiles if the root has no workflow, or the skill has changed since.
// After a compile the root has no status.json, so the next run is a fresh one.
func IfNeeded(ctx context.Context, root board.Root, o Options, say shaping.Logger) (compiled bool, err error) {
	return compileUnless(ctx, root, o, say, func(c *compilation, last meta, written time.Time) bool {
		if last.SkillHash != "" {
			return last.SkillHash == c.skill.hash()
		}
		return !c.skill.changed.After(written)
	})
}

// Compile is IfNeeded, except that another name or model is also a reason to compile.
func Compile(ctx context.Context, root board.Root, o Options, say shaping.Logger) (compiled bool, err error) {
	return compileUnless(ctx, root, o, say, func(c *compilation, last meta, _ time.Time) bool {
		_, validateErr := board.ValidateFile(root.WorkflowPath)
		return validateErr == nil && c.Model != nil && last.Key == c.key()
	})
}

func compileUnless(ctx context.Context, root board.Root, o Options, say shaping.Logger, current func(*compilation, meta, time.Time) bool) (bool, error) {
	skill, err := ReadSkill(o.Skill)
	if err != nil {
		return false, err
	}
	release, err := shaping.LockPlan(root)
	if err != nil {
		return false, err
	}
	defer release()
	c := &compilation{Options: o, root: root, say: say, skill: skill, name: Name(o.Name, o.Skill)}
	last, _ := board.ReadJSON[meta](root.Path(metaFile)) // a workflow written by hand has none
	if file, err := os.Stat(root.WorkflowPath); err == nil && !o.Force && !o.NoCache && current(c, last, file.ModTime()) {
		shaping.ClearUnfinished(root, board.Compiling)
		return false, nil
	}
	c.previous = c.compiledCards(last)
	if err := c.run(ctx); err != nil {
		return false, fmt.Errorf("compile %s: %w", o.Skill, err)
	}
	return true, nil
}

func (c *compilation) run(ctx context.Context) error {
	stages, err := shaping.Stage{Model: c.Model, Attempts: attempts, Log: c.say}.Begin(
		c.root.Progress(board.Compiling), c.name, "Compile "+c.name+" into a workflow.",
		board.Card{Title: decomposeTitle, Instruction: "Split the skill into cards that can each be done and checked alone."},
		board.Card{Title: orderTitle, Instruction: "Work out what each card waits for, and audit the run as a whole."},
		board.Card{Title: "Validate workflow", Instruction: "Validate the workflow, and save it."},
	)
	if err != nil {
		return err
	}
	c.say.Printf("Compiling %s", c.name)
	cached := false
	if c.Model != nil {
		cached = c.loadCached()
	}
	from := ""
	if cached {
		from = ", from the cache"
	}
	d := &c.plan.Decomposition
	o := &c.plan.Ordering
	err = stages[0].Do(func() (_ string, err error) {
		if !cached {
			err = errors.Join(d.run(ctx, stages[0], c.skill, c.titlesToKeep()), c.writeReport(decompositionFile, d))
		}
		return textfmt.Count(len(d.Cards), "card") + from, err
	})
	if err != nil {
		return err
	}
	err = stages[1].Do(func() (string, error) {
		if !cached {
			if err := errors.Join(o.run(ctx, stages[1], d.Cards), c.writeReport(orderingFile, o)); err != nil {
				return "", err
			}
			c.plan.Steps = o.steps
			c.saveCached()
		}
		return textfmt.Count(len(waves(c.plan.Steps)), "wave") + from, nil
	})
	if err != nil {
		return err
	}
	return stages[2].Do(func() (string, error) { return c.install(cached) })
}

// writeReport keeps a stage's record at once, since it matters most when the compile fails.
func (c *compilation) writeReport(name string, record any) error {
	return c.root.Update(func(tx *board.Tx) error {
		tx.Put(name, record)
		return nil
	})
}
