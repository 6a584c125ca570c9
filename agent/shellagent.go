package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/launch"
	"conduit/internal/api"
	"conduit/ptyhost"
)

// shellAgent is an agent that the person has started in a shell pane. While it runs, the
// pane is of its kind. The zero shellAgent is none.
type shellAgent struct {
	Kind     string `json:"kind"`
	PID      int    `json:"pid"`
	Identity string `json:"identity"`
	// Dir is where it was started.
	Dir string `json:"dir,omitempty"`
}

// Adopt makes the process pid, which runs in this shell pane, an agent. It returns the
// command, with the hook injected, that the process is to execute.
func (a *Agent) Adopt(g api.ShellAgent, pid int, dir string, env []string) (api.Command, error) {
	launcher := a.fleet.deps.Launcher
	kind, err := launcher.FindKind(g.Kind)
	if err != nil {
		return api.Command{}, err
	}
	var adopts bool
	a.update(func(time.Time) { adopts = a.canAdopt(pid) && startsSession(kind, g.Args) })
	if !adopts {
		kind = adapter.Kind{Title: kind.Title, Binary: kind.Binary, Install: kind.Install}
	}
	l, err := launcher.Prepare(launch.Request{
		AgentID: a.identity.ID, ProjectID: a.identity.ProjectID, Kind: kind, Dir: dir, Args: g.Args, Env: env,
	})
	if err != nil {
		return api.Command{}, err
	}
	if adopts {
		running := shellAgent{Kind: kind.Name, PID: pid, Identity: ptyhost.Identity(pid), Dir: dir}
		if kind.Adapter == nil {
			info := a.Info()
			info.Dir = dir
			a.fleet.deps.ToolCalls.AwaitSnapshot(context.Background(), info)
		}
		a.update(func(now time.Time) {
			if !a.canAdopt(pid) {
				err = errors.New("another agent has just started in this pane")
				return
			}
			a.resetForKind(now, kind, running, l)
		})
	}
	return api.Command{Path: l.Path, Args: l.Args, Env: l.Env}, err
}

func startsSession(kind adapter.Kind, args []string) bool {
	chores := slices.Concat(kind.NoSession, []string{"-h", "--help", "-v", "-V", "--version"})
	return !slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(chores, arg) })
}

func (a *Agent) canAdopt(pid int) bool {
	running := a.process.ShellAgent
	return a.identity.Kind == adapter.Shell && !a.controller.Exited() && (running.PID == 0 || running.PID == pid)
}

// noticeShellAgent follows an agent that has left the shell, or has started there without its shim.
func (a *Agent) noticeShellAgent(now time.Time, running shellAgent, args []string) {
	if running.PID == 0 {
		a.resetForKind(now, adapter.Kind{Name: adapter.Shell}, running, &adapter.Launch{})
		return
	}
	// It has no hook, and may not be in the mode that its kind is known in.
	kind, _ := adapter.ByProgram(args[0])
	unhooked := adapter.Kind{Name: kind.Name, InterruptKeys: kind.InterruptKeys}
	a.resetForKind(now, unhooked, running, &adapter.Launch{Replays: kind.Syntax.OnlyResumes(args[1:])})
	if a.stateReported {
		a.controller.StateReported(now)
	}
}

// resetForKind starts afresh with the next program in the same pane.
func (a *Agent) resetForKind(now time.Time, kind adapter.Kind, running shellAgent, l *adapter.Launch) {
	a.controller = a.controller.Succeed(now, a.controllerDeps(kind), l)
	a.process.ShellAgent = running
	a.process.noteLaunch(l)
	a.usage.Reset()
	a.controller.Join()
	if a.viewers > 0 {
		a.controller.SetWatched(now, true)
	}
}

// startDir is where the program that runs now was started. The lock is held.
func (a *Agent) startDir() string { return cmp.Or(a.process.ShellAgent.Dir, a.identity.Dir) }

// Workplace is Info, but for an agent in a shell pane its Dir is where that was started.
func (a *Agent) Workplace() api.Agent {
	info := a.Info()
	a.mu.Lock()
	defer a.mu.Unlock()
	info.Dir = a.startDir()
	return info
}
