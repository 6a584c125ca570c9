package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/workspace/history/revert"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/history/turn"
)

// Rewind takes back what an agent has changed, and keeps what others have since. The
// caller has stopped the agent's work, and tells it afterwards.
func (h *History) Rewind(ctx context.Context, agent Agent, request api.RewindRequest) (api.Rewound, error) {
	h.flushAgent(ctx, agent.ID)
	p := h.project(agent.ProjectID)
	r := rewinder{agent: agent, request: request, folder: p.agent(agent.ID)}
	if err := r.load(); err != nil {
		return api.Rewound{}, err
	}
	result := api.Rewound{Agent: agent.Name, Redo: request.Redo, DryRun: request.DryRun}
	err := p.withCheckout(r.root(), func(c *checkout) error {
		if err := cmp.Or(c.settle(ctx), r.load()); err != nil { // another rewind may have come first
			return fmt.Errorf("nothing was changed: %w", err)
		}
		changes, err := r.choose()
		if err != nil {
			return err
		}
		plan, err := c.plan(ctx, changes, revert.Options{Force: request.Path != ""})
		if err != nil {
			return err
		}
		plan.Skipped = append(plan.Skipped, r.unsaved...)
		if !request.DryRun {
			err = c.carryOut(ctx, r.op, &plan)
		}
		result.Reverted = describe(c.root, plan)
		return err
	})
	if err == nil && !request.DryRun && !request.Redo && slices.Contains(r.op.Turns, h.flags.of(agent.ID).Turn) {
		h.flags.dismiss(agent.ID)
	}
	result.Turns = append([]int{}, r.op.Turns...)
	return result, err
}

func (h *History) flushAgent(ctx context.Context, agentID string) {
	if r := h.recorder(agentID); r != nil {
		r.flush(ctx)
	}
}

// rewinder works out which changes a request is about.
type rewinder struct {
	agent   Agent
	request api.RewindRequest
	folder  turn.Folder

	turns   []turn.Turn
	rewinds []turn.Rewind

	op operation
	// unsaved is what the chosen turns may have changed, and history does not have.
	unsaved []revert.Skipped
}

func (r *rewinder) load() (err error) {
	r.turns, err = r.folder.ReadAll()
	if err != nil {
		return err
	}
	if len(r.turns) == 0 {
		return fmt.Errorf("%s has had no turn yet", r.agent.Name)
	}
	r.rewinds, err = r.folder.Rewinds().Load()
	return err
}

func (r *rewinder) root() string {
	if r.request.Redo && len(r.rewinds) > 0 {
		return r.rewinds[len(r.rewinds)-1].Root
	}
	return r.turns[len(r.turns)-1].Root
}

func (r *rewinder) choose() (snapshot.Changes, error) {
	r.op = operation{AgentID: r.agent.ID, Title: "the rewind of " + r.agent.Name}
	if r.request.Redo {
		return r.chooseRedo()
	}
	first, err := r.firstTurn()
	if err != nil {
		return snapshot.Changes{}, err
	}
	if r.request.Path != "" {
		return r.chooseFile(r.turns[first])
	}
	return r.chooseTurns(r.turns[first:])
}

func (r *rewinder) chooseRedo() (snapshot.Changes, error) {
	switch {
	case r.request.Turn != 0 || r.request.Path != "":
		return snapshot.Changes{}, errors.New("a redo takes back the last rewind, and goes with no turn or file")
	case len(r.rewinds) == 0:
		return snapshot.Changes{}, fmt.Errorf("%s has no rewind to take back", r.agent.Name)
	}
	last := r.rewinds[len(r.rewinds)-1]
	if time.Since(last.Time) > KeepContent {
		return snapshot.Changes{}, fmt.Errorf("the last rewind of %s is too old to take back", r.agent.Name)
	}
	r.op.Title = "the redo of " + r.agent.Name
	r.op.Redoes = last.ID
	r.op.Turns = last.Turns
	return r.folder.RewindChanges(last).Read()
}

// firstTurn returns the place in turns of the one to go back to.
func (r *rewinder) firstTurn() (int, error) {
	for i, t := range slices.Backward(r.turns) {
		_, rewound := turn.LastRewindOf(r.rewinds, t.Number)
		if t.Number == r.request.Turn || r.request.Turn == 0 && !rewound && !r.isIdleNotice(t) {
			return i, nil
		}
	}
	if r.request.Turn == 0 {
		return 0, fmt.Errorf("every turn of %s is rewound already", r.agent.Name)
	}
	return 0, noSuchTurn(r.agent, r.request.Turn)
}

func noSuchTurn(agent Agent, number int) error {
	return fmt.Errorf("%s has no turn %d; see `conduit turns %[1]s`", agent.Name, number)
}

// isIdleNotice reports whether the agent only took note of a message from Conduit, such
// as the one about its last rewind.
func (r *rewinder) isIdleNotice(t turn.Turn) bool {
	changes, err := r.folder.Changes(t.Number).Read()
	return t.Notice && changes.Empty() && err == nil
}

func (r *rewinder) chooseFile(t turn.Turn) (snapshot.Changes, error) {
	changes, err := r.folder.Changes(t.Number).Read()
	path := r.request.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.Root, path)
	}
	files := changes.ByPath()[snapshot.Name(path)]
	if len(files) == 0 && err == nil {
		err = fmt.Errorf("turn %d has no saved change to %s", t.Number, r.request.Path)
	}
	return snapshot.Changes{Files: files}, err
}

func (r *rewinder) chooseTurns(turns []turn.Turn) (all snapshot.Changes, err error) {
	for i, t := range turns {
		changes, err := r.folder.Changes(t.Number).Read()
		if err != nil {
			return all, err
		}
		if changes.Empty() && len(t.Files)+len(t.Git) > 0 {
			return all, fmt.Errorf("turn %d is too old to rewind: its changes are no longer kept", t.Number)
		}
		earlier, rewound := turn.LastRewindOf(r.rewinds, t.Number)
		if rewound {
			changes = leftBy(earlier, changes)
		}
		if changes.Empty() && (rewound || t.Notice && i > 0) {
			continue
		}
		r.noteUnsaved(t, changes)
		r.op.Turns = append(r.op.Turns, t.Number)
		all.Append(changes)
	}
	if len(r.op.Turns) == 0 {
		return all, fmt.Errorf("turn %d of %s is rewound already; `conduit rewind %[2]s --redo` takes that back", turns[0].Number, r.agent.Name)
	}
	return all, nil
}

// leftBy returns those of a turn's changes that a rewind has skipped.
func leftBy(earlier turn.Rewind, changes snapshot.Changes) snapshot.Changes {
	changes.Files = slices.DeleteFunc(changes.Files, func(c snapshot.FileChange) bool { return !slices.Contains(earlier.SkippedFiles, c.Path) })
	if !earlier.SkippedGit {
		changes.Git = nil
		changes.Packs = nil
	}
	return changes
}

// noteUnsaved owns up to a turn's flags, apart from those on files that the plan names itself.
func (r *rewinder) noteUnsaved(t turn.Turn, changes snapshot.Changes) {
	named := describeGaps(t.Root, unsavedIn(changes))
	for _, flag := range t.Flags {
		if flag.Kind == api.FlagNotSaved && flag.Text != named {
			r.unsaved = append(r.unsaved, revert.Skipped{Name: fmt.Sprint("what turn ", t.Number, " could not save"), Reason: flag.Text})
		}
	}
}
