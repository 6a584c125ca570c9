// Package integrate works open insights into a workflow, in four checked phases:
// instructions, order, new cards and removals.
//
// The phases work on a copy. The plan and the insights' statuses then change in one
// crash-safe step, so each insight is applied exactly once, and an integration that fails
// changes neither.
package integrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/board"
	"conduit/board/model"
	"conduit/board/shaping"
	"conduit/internal/textfmt"
)

// DefaultAttempts is how many drafts a phase may take.
const DefaultAttempts = 10

// Options say how to integrate.
type Options struct {
	// Model may be nil, which is model.ErrNone if any insight is open.
	Model model.Model
	// Skill is the text of the workflow's skill, as background. It may be empty.
	Skill string
	// RunID names the run that the changes are for. The default is the unfinished
	// run, if there is one, and else a new id.
	RunID    string
	Attempts int
}

// Result is integration-summary.json. It is the zero Result if nothing was open.
type Result struct {
	// RunID is the id to give a fresh run that follows, whose folder has this summary.
	RunID   string `json:"run_id"`
	Summary string `json:"summary"`
	// Tier is the last phase that changed anything, from 1.
	Tier      int         `json:"tier,omitzero"`
	Applied   []string    `json:"applied"`
	Changes   []change    `json:"changes"`
	Dismissed []dismissal `json:"dismissed"`
}

// Handled counts the insights that were applied or dismissed.
func (r Result) Handled() int { return len(r.Applied) + len(r.Dismissed) }

func (r Result) dismissal(id string) *dismissal {
	if i := slices.IndexFunc(r.Dismissed, func(d dismissal) bool { return d.ID == id }); i >= 0 {
		return &r.Dismissed[i]
	}
	return nil
}

// halfApplied reports whether one phase has carried out an insight that another dismissed.
func (r Result) halfApplied() bool {
	return slices.ContainsFunc(r.Dismissed, func(d dismissal) bool {
		return slices.ContainsFunc(r.Changes, func(c change) bool { return c.cites(d.ID) })
	})
}

type integration struct {
	Options
	root board.Root
	open []board.Item
	// tags has the phases that each open insight goes to, by its id.
	tags          map[string][]board.Tag
	before, after *board.Workflow
	result        Result
}

// Run finishes an integration that a crash interrupted, and then integrates the
// insights that are open.
func Run(ctx context.Context, root board.Root, o Options, say shaping.Logger) (Result, error) {
	release, err := shaping.LockPlan(root)
	if err != nil {
		return Result{}, err
	}
	defer release()
	k, err := root.ReadKnowledge()
	if err != nil {
		return Result{}, err
	}
	in := &integration{Options: o, root: root, open: k.Open()}
	if len(in.open) == 0 {
		shaping.ClearUnfinished(root, board.Integrating)
		return Result{}, nil
	}
	in.before, err = board.ValidateFile(root.WorkflowPath)
	if err == nil {
		err = in.run(ctx, say)
	}
	if err != nil {
		return Result{}, fmt.Errorf("integration failed: %w\nMend that and try again, or set the insight's status to \"dismissed\" in %s", err, root.KnowledgePath())
	}
	return in.result, nil
}

func (in *integration) run(ctx context.Context, say shaping.Logger) error {
	var cards []board.Card
	for _, p := range phases {
		cards = append(cards, board.Card{Title: p.title, Instruction: p.goal})
	}
	cards = append(cards, board.Card{Title: "Apply the changes", Instruction: "Save the new plan, all of it or none."})
	insights := textfmt.Count(len(in.open), "insight")
	stages, err := shaping.Stage{Model: in.Model, Attempts: cmp.Or(in.Attempts, DefaultAttempts), Log: say}.Begin(
		in.root.Progress(board.Integrating), in.before.Name, "Integrate "+insights+".", cards...)
	if err != nil {
		return err
	}
	say.Printf("Integrating %s", insights)
	in.after = in.before
	in.tags = map[string][]board.Tag{}
	for _, item := range in.open {
		in.tags[item.ID] = item.Tags()
	}
	for i := range phases {
		if err := stages[i].Do(func() (string, error) { return in.runPhase(ctx, stages[i], i) }); err != nil {
			return err
		}
	}
	if in.result.halfApplied() {
		say.Printf("An insight was dismissed after a part of it was accepted; starting again without it")
		in.result = Result{Dismissed: in.result.Dismissed}
		return in.run(ctx, say)
	}
	return stages[len(phases)].Do(func() (string, error) {
		for _, item := range in.open {
			if in.result.dismissal(item.ID) == nil {
				in.result.Applied = append(in.result.Applied, item.ID)
			}
		}
		in.result.RunID = in.runID()
		in.result.Summary = in.summarize(ctx)
		if err := ctx.Err(); err != nil {
			return "", err
		}
		return in.result.Summary, in.root.Update(in.commit)
	})
}

func (in *integration) runPhase(ctx context.Context, s shaping.Stage, index int) (summary string, err error) {
	items := slices.DeleteFunc(slices.Clone(in.open), func(item board.Item) bool {
		return !slices.Contains(in.tags[item.ID], phases[index].tag) || in.result.dismissal(item.ID) != nil
	})
	if len(items) == 0 {
		return "nothing to do", nil
	}
	after, done, err := phases[index].run(ctx, s, in.after, items, in.Skill)
	if err != nil {
		return "", err
	}
	r := &in.result
	in.after = after
	r.Changes = append(r.Changes, done.Changes...)
	if len(done.Changes) > 0 {
		r.Tier = index + 1
	}
	r.Dismissed = append(r.Dismissed, done.Dismissed...)
	var lines []string
	for _, item := range items {
		if d := r.dismissal(item.ID); d != nil {
			lines = append(lines, fmt.Sprintf("dismissed %s (%.200s)", item.ID, d.Reason))
		} else if slices.ContainsFunc(done.Changes, func(c change) bool { return c.cites(item.ID) }) {
			lines = append(lines, "accepted "+item.ID)
		} else {
			in.tags[item.ID] = slices.DeleteFunc(in.tags[item.ID], func(tag board.Tag) bool { return tag == board.TagEdit })
		}
	}
	for _, to := range done.PassedOn {
		in.tags[to.ID] = append(in.tags[to.ID], to.Tag)
		lines = append(lines, fmt.Sprintf("tagged %s %s", to.ID, to.Tag))
	}
	return strings.Join(lines, "; "), nil
}

func (in *integration) runID() string {
	if s, err := in.root.ReadStatus(); err == nil && !s.State.Finished() {
		return cmp.Or(in.RunID, s.RunID)
	}
	return cmp.Or(in.RunID, in.root.UnusedRunID())
}

type summaryReply struct {
	Summary string `json:"summary"`
}

func (s summaryReply) Validate() error {
	if strings.TrimSpace(s.Summary) == "" {
		return errors.New(`"summary" is missing`)
	}
	return nil
}

// summarize asks the model for a summary. If that fails it gives counts, so that the
// checked changes are not lost.
func (in *integration) summarize(ctx context.Context) string {
	q := model.Question{Role: "integration-summary", Attempt: 1}
	q.Prompt = prompt("summary") + shaping.Data("insights", in.open) + shaping.Data("record", in.result)
	if reply, err := model.Ask[summaryReply](ctx, in.Model, q); err == nil {
		return reply.Summary
	}
	return fmt.Sprintf("Applied %s and dismissed %d.", textfmt.Count(len(in.result.Applied), "insight"), len(in.result.Dismissed))
}
