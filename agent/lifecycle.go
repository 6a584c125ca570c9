package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"conduit/agent/pane"
	"conduit/internal/api"
	"conduit/ptyhost"
)

// spawn starts a launch in a new pane, in place of any old one.
func (a *Agent) spawn(l *launch) error {
	journal, err := pane.NewJournal(a.fleet.Paths.State)
	if err != nil {
		return err
	}
	size := a.Size
	if a.pane != nil {
		size = a.pane.Size()
		if err := a.pane.Release(); err != nil {
			return errors.Join(err, journal.Close())
		}
	}
	process, err := a.fleet.Host.Spawn(ptyhost.Spec{
		ID: a.ID, Path: l.path, Args: l.args, Dir: l.dir, Env: l.env.With("CONDUIT_AGENT", a.Name).With(ptyhost.PaneVariable, a.ID),
		Cols: size.Cols, Rows: size.Rows,
	}, journal)
	if err != nil {
		return errors.Join(err, journal.Close())
	}
	// The model has yet to hear why it was halted.
	a.Run = runRecord{PID: process.PID, Identity: ptyhost.Identity(process.PID), Halted: a.Run.Halted}
	a.Mark, a.lastNews, a.Error = "", "", ""
	a.requeueUnread()
	for i := range a.Inbox {
		a.Inbox[i].Pasted, a.Inbox[i].Typing = false, false
	}
	a.host(process)
	a.noteLaunch(l)
	a.listen()
	a.tell(Started, a.Kind)
	return nil
}

func (a *Agent) noteLaunch(l *launch) {
	a.Run.Hooked, a.warning = l.verified, l.warning
	a.Run.NoMCP = l.noMCP
	a.Run.AwaitsTurn, a.Run.Replaying = l.prompted, l.replays
	a.reportedAt = time.Now()
}

// host takes charge of a process, be it new or inherited from the last server.
func (a *Agent) host(process *ptyhost.Process) {
	a.pane = pane.Open(process, a.fleet.Paths.State, &a.mu)
	a.run = run{lastText: time.Now()}
	a.watchAfresh()
	a.lastWork, a.waiting = time.Now(), map[string]int{}
	if colors := a.fleet.colors.Load(); colors != nil {
		a.pane.Terminal().SetColors(colors.foreground, colors.background)
	}
	a.readBranch()
}

// listen starts to follow the hosted process's output.
func (a *Agent) listen() {
	a.pane.Start(pane.Observer{Terminal: a.terminalHandler(), Output: a.heardOutput, Ended: a.ended})
	a.painted.Raise()
}

func (a *Agent) ended(exitCode int) {
	if a.Run.Exited {
		return // the last server saw it
	}
	a.Run.Exited, a.Run.ExitCode, a.unsaved = true, &exitCode, true
	a.frozen, a.draft, a.lastNews = false, "", ""
	if a.Run.Guest.PID != 0 {
		a.become(Kind{Name: Shell}, guest{})
	}
	a.withdrawAll("the agent exited")
	how := fmt.Sprint("exited with status ", exitCode)
	switch {
	case a.stopping:
		how = "stopped"
	case exitCode == 0:
		a.mark(api.Finished)
	default:
		a.mark(api.Failed)
	}
	a.reviewText()
	a.tell(Exited, how)
	a.Run.Need = ""
	a.requeueUnread()
	if len(a.Inbox) > 0 {
		a.warning = fmt.Sprintf("it exited with %d undelivered; a restart delivers them", len(a.Inbox))
	}
	a.review()
}

// Stop ends the agent and every process under it. Its screen stays.
func (a *Agent) Stop(ctx context.Context) error {
	a.mu.Lock()
	process, exited := a.pane.Process(), a.Run.Exited
	a.stopping = true
	a.mu.Unlock()
	if exited {
		return nil
	}
	if err := process.Stop(); err != nil {
		return fmt.Errorf("stop %s: %w", a.Info().Name, err)
	}
	_, err := a.until(ctx, func(info api.Agent) bool { return info.State == api.Exited || info.PID != process.PID })
	return err
}

// Restart starts the agent again with env, resuming its conversation. If it
// cannot start, a running agent is left running.
func (a *Agent) Restart(ctx context.Context, env []string) error {
	a.mu.Lock()
	r := a.record
	a.mu.Unlock()
	kind, err := a.fleet.findKind(r.Kind)
	if err != nil {
		return err
	}
	l, err := a.fleet.prepare(r, kind, env)
	if err != nil {
		return err
	}
	if err := a.Stop(ctx); err != nil {
		return err
	}
	a.fleet.changing.Lock()
	defer a.fleet.changing.Unlock()
	defer a.edit()()
	if !a.Run.Exited || a.removed {
		return fmt.Errorf("someone else has just restarted or removed %s", a.Name)
	}
	a.kind = kind
	return a.spawn(l)
}

// Wait returns once the agent is in one of the states. It is not idle while it has a
// prompt to start on. Wait fails if it exits in another state, from which it would
// never come.
func (a *Agent) Wait(ctx context.Context, states []api.State) (api.Agent, error) {
	info, err := a.until(ctx, func(info api.Agent) bool {
		aboutToWork := info.State == api.Idle && info.Pending
		return slices.Contains(states, info.State) && !aboutToWork || info.State == api.Exited
	})
	if err == nil && !slices.Contains(states, info.State) {
		err = fmt.Errorf("%s has exited; see `conduit capture %[1]s`", info.Name)
	}
	return info, err
}

func (a *Agent) until(ctx context.Context, reached func(api.Agent) bool) (api.Agent, error) {
	for {
		changed := a.fleet.Changed.Next()
		if info := a.Info(); reached(info) {
			return info, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return api.Agent{}, ctx.Err()
		}
	}
}

// StopAll ends every agent at once, to be resumed another time.
func (f *Fleet) StopAll(ctx context.Context) {
	var stopping sync.WaitGroup
	for _, a := range f.All() {
		stopping.Go(func() {
			a.mu.Lock()
			a.Run.Suspended = a.Run.Suspended || !a.Run.Exited
			a.mu.Unlock()
			_ = a.Stop(ctx) // the holder kills what is left
		})
	}
	stopping.Wait()
}

// KillAll ends every agent's tree at once, and leaves the fleet unusable.
func (f *Fleet) KillAll() {
	for _, a := range f.All() {
		a.mu.Lock()
		if process := a.pane.Process(); process != nil {
			process.Tree().Kill()
		}
	}
}

// Pause brings every agent to a point from which the next server loses nothing,
// and leaves the fleet unusable.
func (f *Fleet) Pause() {
	f.changing.Lock()
	for _, a := range f.All() {
		a.mu.Lock()
		a.Run.Drafting = a.draft != ""
		_ = a.save() // the last save stands
		a.pane.Pause()
	}
}
