package agent

import (
	"context"
	"fmt"
	"slices"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/controller"
	"conduit/agent/pane"
	"conduit/internal/api"
)

// attach gives the agent a pane, and a controller for the program in it. The lock is held.
func (a *Agent) attach(now time.Time, p *pane.Pane, kind adapter.Kind, stored controller.Stored) {
	a.pane = p
	if colors := a.fleet.colors.Load(); colors != nil {
		p.Terminal().SetColors(colors.foreground, colors.background)
	}
	a.controller = controller.New(now, a.controllerDeps(kind), stored, a.policy.Current())
	if a.viewers > 0 {
		a.controller.SetWatched(now, true)
	}
}

// Stop ends the agent and every process under it. Its screen stays.
func (a *Agent) Stop(ctx context.Context) error { return a.stop(ctx, false) }

func (a *Agent) stop(ctx context.Context, suspend bool) error {
	a.mu.Lock()
	a.controller.Stopping(suspend)
	process := a.probe().process
	a.mu.Unlock()
	if process == nil {
		return nil
	}
	if err := process.Stop(); err != nil {
		return fmt.Errorf("stop %s: %w", a.Info().Name, err)
	}
	_, err := a.until(ctx, func(info api.Agent) bool { return info.State == api.Exited || info.PID != process.PID })
	return err
}

// interruptWithin is how long an agent has to stop working.
const interruptWithin = 15 * time.Second

// Interrupt ends the agent's turn, and returns once it no longer works.
func (a *Agent) Interrupt(ctx context.Context) (err error) {
	a.update(func(now time.Time) { err = a.controller.Interrupt(now, a.name) })
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, interruptWithin)
	defer cancel()
	_, err = a.until(ctx, func(info api.Agent) bool { return info.State != api.Running && info.State != api.Gated })
	if err != nil {
		return fmt.Errorf("%s works on in spite of an interrupt; stop it with `conduit stop %[1]s`", a.Info().Name)
	}
	return nil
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
		changed := a.fleet.deps.Changed.Next()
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
