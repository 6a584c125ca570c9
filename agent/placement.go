package agent

import (
	"context"
	"fmt"

	"conduit/internal/api"
)

// closeIfPlaced removes a split or popup shell that has exited by itself. One whose
// command has failed stays, so that the error can be read. The lock is held.
func (a *Agent) closeIfPlaced(exitCode int) {
	commandFailed := len(a.identity.Args) > 0 && exitCode != 0
	if a.identity.Placement != "" && !a.controller.Stopped() && !commandFailed {
		a.close()
	}
}

// closeEndedPopup removes a popup that has ended, and reports whether this is one.
func (a *Agent) closeEndedPopup() bool {
	if a.identity.Placement != api.Popup || a.info.Load().State != api.Exited {
		return false
	}
	a.close()
	return true
}

// close removes the agent in the background, since the caller may hold its lock.
func (a *Agent) close() {
	go func() {
		if err := a.fleet.Remove(context.Background(), a); err != nil {
			a.fleet.deps.Warn(fmt.Errorf("close %s: %w", a.Info().Name, err))
		}
	}()
}

// shellCommand is what a shell pane goes by. A popup that was given a line to run goes by
// that, also once it has failed.
func (a *Agent) shellCommand(info api.Agent) string {
	switch args := a.identity.Args; {
	case info.Kind == api.ShellKind && info.Placement == api.Popup && len(args) > 0:
		return args[len(args)-1]
	case info.IsShell():
		return a.command
	}
	return ""
}
