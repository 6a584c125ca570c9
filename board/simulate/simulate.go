// Package simulate plays a workflow with no agent and no model. The dispatcher is
// the real one: only the workers and the checker are stand-ins, and say so.
package simulate

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"conduit/board"
	"conduit/board/dispatch"
	"conduit/board/model"
	"conduit/board/worker"
)

// Play is a workflow to be played.
type Play struct {
	// File is the workflow, which is only read.
	File string
	// Root is where the run is written. It must not hold a real workflow.
	Root board.Root
	// Fail are the cards, by index or title, that fail every check.
	Fail []string
	// Pace is how long a card takes.
	Pace   time.Duration
	Cap    int
	Timing bool
	Out    io.Writer
}

// marker is the file that tells a simulation's root from a real one.
const marker = "simulated"

// Run plays the workflow to its end, calling begun once there is a run to show.
func (p Play) Run(ctx context.Context, begun func()) error {
	w, err := board.ValidateFile(p.File)
	if err != nil {
		return err
	}
	cast := &cast{root: p.Root, pace: p.Pace}
	for _, name := range p.Fail {
		i, isIndex := board.ID(name).Index()
		if !isIndex {
			i = slices.IndexFunc(w.Steps, func(c board.Card) bool { return strings.EqualFold(c.Title, name) || c.Name == name })
		}
		if i < 0 || i >= len(w.Steps) {
			return fmt.Errorf("--fail: there is no card %q; the workflow has %d, counted from 0", name, len(w.Steps))
		}
		cast.failing = append(cast.failing, i)
	}
	if _, unmarked := os.Stat(p.Root.Path(marker)); unmarked != nil {
		if entries, _ := os.ReadDir(p.Root.Dir); len(entries) > 0 {
			return fmt.Errorf("%s holds files that a simulation would replace; give --dir an empty folder", p.Root.Dir)
		}
	}
	d, err := dispatch.Claim(ctx, dispatch.Config{
		Root: p.Root, Host: cast, Checker: cast, Cap: p.Cap, Timing: p.Timing,
		Worker: "simulated, in " + p.Root.Dir, Program: "conduit", Out: p.Out,
	})
	if err != nil {
		return err
	}
	defer d.Close()
	if err := os.WriteFile(p.Root.Path(marker), nil, 0o666); err != nil {
		return err
	}
	if err := p.Root.Begin(w); err != nil {
		return err
	}
	begun()
	return d.Dispatch(ctx)
}

// cast plays both the workers and the checker.
type cast struct {
	root    board.Root
	pace    time.Duration
	failing []int
	jobs    sync.Map
}

const flawed = "This receipt is meant to fail its check."

func (c *cast) Start(_ context.Context, job worker.Job) (string, error) {
	id := fmt.Sprint("simulated-", job.Card)
	c.jobs.Store(id, job)
	return id, nil
}

func (c *cast) Wait(ctx context.Context, id string, _ func()) (worker.Exit, error) {
	stored, _ := c.jobs.LoadAndDelete(id)
	job := stored.(worker.Job)
	c.act(ctx)
	if err := c.root.Change(func(s *board.Status) error {
		return s.Beat(board.Index(job.Card), board.Beat{Note: "Simulating the work."})
	}); err != nil {
		return worker.Exit{}, err
	}
	c.act(ctx)
	text := "Simulated: no work was done.\n"
	if slices.Contains(c.failing, job.Card) {
		text += flawed + "\n"
	}
	return worker.Exit{Code: new(0)}, os.WriteFile(job.Receipt, []byte(text), 0o666)
}

func (*cast) Stop(context.Context, string) error   { return nil }
func (*cast) Remove(context.Context, string) error { return nil }

func (c *cast) Reply(ctx context.Context, q model.Question) (string, error) {
	c.act(ctx)
	if strings.Contains(q.Prompt, flawed) {
		return `{"verdict": "FAIL", "feedback": "Simulated failure."}`, nil
	}
	return `{"verdict": "PASS", "summary": "Simulated pass."}`, nil
}

func (*cast) String() string   { return "simulated" }
func (*cast) Identity() string { return "simulated" }

// act takes the time of one of a card's three acts: two of work, and the check.
func (c *cast) act(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(c.pace / 3):
	}
}
