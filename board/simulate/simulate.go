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

// Simulation is a workflow to be played.
type Simulation struct {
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
func (p Simulation) Run(ctx context.Context, begun func()) error {
	w, err := board.ValidateFile(p.File)
	if err != nil {
		return err
	}
	sim := &simulator{root: p.Root, pace: p.Pace}
	for _, name := range p.Fail {
		i, isIndex := board.ID(name).Index()
		if !isIndex {
			i = slices.IndexFunc(w.Steps, func(c board.Card) bool { return strings.EqualFold(c.Title, name) || c.Name == name })
		}
		if i < 0 || i >= len(w.Steps) {
			return fmt.Errorf("--fail: there is no card %q; the workflow has %d, counted from 0", name, len(w.Steps))
		}
		sim.failing = append(sim.failing, i)
	}
	if _, statErr := os.Stat(p.Root.Path(marker)); statErr != nil {
		if entries, _ := os.ReadDir(p.Root.Dir); len(entries) > 0 {
			return fmt.Errorf("%s holds files that a simulation would replace; give --dir an empty folder", p.Root.Dir)
		}
	}
	d, err := dispatch.Claim(ctx, dispatch.Config{
		Root: p.Root, Host: sim, Checker: sim, Cap: p.Cap, Timing: p.Timing,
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

// simulator plays both the workers and the checker.
type simulator struct {
	root    board.Root
	pace    time.Duration
	failing []int
	jobs    sync.Map
}

const failMarker = "This receipt is meant to fail its check."

func (c *simulator) Start(_ context.Context, job worker.Job) (string, error) {
	id := fmt.Sprint("simulated-", job.Card)
	c.jobs.Store(id, job)
	return id, nil
}

func (c *simulator) Wait(ctx context.Context, id string, _ func()) (worker.Exit, error) {
	stored, _ := c.jobs.LoadAndDelete(id)
	job := stored.(worker.Job)
	c.waitOneThird(ctx)
	if err := c.root.Change(func(s *board.Status) error {
		return s.Beat(board.Index(job.Card), board.Beat{Note: "Simulating the work."})
	}); err != nil {
		return worker.Exit{}, err
	}
	c.waitOneThird(ctx)
	text := "Simulated: no work was done.\n"
	if slices.Contains(c.failing, job.Card) {
		text += failMarker + "\n"
	}
	return worker.Exit{Code: new(0)}, os.WriteFile(job.Receipt, []byte(text), 0o666)
}

func (*simulator) Stop(context.Context, string) error   { return nil }
func (*simulator) Remove(context.Context, string) error { return nil }

func (c *simulator) Reply(ctx context.Context, q model.Question) (string, error) {
	c.waitOneThird(ctx)
	if strings.Contains(q.Prompt, failMarker) {
		return `{"verdict": "FAIL", "feedback": "Simulated failure."}`, nil
	}
	return `{"verdict": "PASS", "summary": "Simulated pass."}`, nil
}

func (*simulator) String() string   { return "simulated" }
func (*simulator) Identity() string { return "simulated" }

// waitOneThird waits for a third of a card's time. The work takes two thirds, and the
// check one.
func (c *simulator) waitOneThird(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(c.pace / 3):
	}
}
