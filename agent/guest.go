package agent

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/ptyhost"
)

// guest is an agent that the person started in a shell pane. While it runs, the
// pane is of its kind.
type guest struct {
	Kind     string `json:"kind"`
	PID      int    `json:"pid"`
	Identity string `json:"identity"`
}

// Welcome makes the process pid, which runs in this shell pane, an agent. It
// returns the command, with the hook injected, that the process is to become.
func (a *Agent) Welcome(g api.Guest, pid int, dir string, env []string) (api.Command, error) {
	kind, err := a.fleet.findKind(g.Kind)
	if err != nil {
		return api.Command{}, err
	}
	a.mu.Lock()
	r := record{ID: a.ID, Name: a.Name, ProjectID: a.ProjectID, Dir: dir, Args: g.Args}
	vacant := a.vacantFor(pid)
	a.mu.Unlock()
	asIs := func(arg string) bool {
		return slices.Contains(kind.asIs, arg) || slices.Contains([]string{"-h", "--help", "-v", "-V", "--version"}, arg)
	}
	if !vacant || slices.ContainsFunc(g.Args, asIs) {
		kind = Kind{Title: kind.Title, Binary: kind.Binary, Install: kind.Install}
	}
	l, err := a.fleet.prepare(r, kind, env)
	if err != nil {
		return api.Command{}, err
	}
	if kind.Name != "" {
		defer a.edit()()
		if !a.vacantFor(pid) {
			return api.Command{}, errors.New("another agent has just started in this pane")
		}
		a.become(kind, guest{kind.Name, pid, ptyhost.Identity(pid)})
		a.noteLaunch(l)
	}
	return api.Command{Path: l.path, Args: l.args, Env: l.env}, nil
}

func (a *Agent) vacantFor(pid int) bool {
	a.reviewGuest()
	return a.Kind == Shell && (a.Run.Guest.PID == 0 || a.Run.Guest.PID == pid)
}

// become starts afresh with a new occupant of the same pane.
func (a *Agent) become(kind Kind, g guest) {
	a.withdrawAll("the agent exited")
	a.kind, a.Run.Guest, a.Run.Hooked, a.Run.Reported, a.unsaved = kind, g, false, "", true
	a.Task, a.Transcript, a.Used = "", "", api.Usage{}
	a.Conversation, a.Error, a.Run.Halted = "", "", ""
	a.Run.AwaitsTurn, a.Run.Replaying = false, false
	a.requeueUnread()
	a.keying, a.delivery, a.hooks, a.draft = keying{}, delivery{}, hooks{waiting: a.waiting}, ""
	a.watchAfresh()
	a.watcher.Prime(a.lines)
	if a.guessed = api.Starting; g.PID == 0 {
		a.guessed = api.Idle
	}
	if len(a.Inbox) > 0 {
		a.warning = fmt.Sprintf("the agent exited with %d undelivered", len(a.Inbox))
		a.dropInbox()
	}
}

// reviewGuest notices an agent leaving a shell pane, or starting there unasked.
func (a *Agent) reviewGuest() {
	if a.Kind != Shell {
		return
	}
	if g := a.Run.Guest; g.PID != 0 {
		if ptyhost.Identity(g.PID) == g.Identity {
			return
		}
		a.become(Kind{Name: Shell}, guest{})
	}
	if leader := a.pane.Process().Foreground(); leader != a.Run.PID {
		args := programOf(leader)
		for _, kind := range builtin {
			if len(args) > 0 && kind.Binary == filepath.Base(args[0]) {
				// It has no hook, and may not be in the mode that its kind is known in.
				unhooked := Kind{Name: kind.Name, interrupt: kind.interrupt}
				a.become(unhooked, guest{kind.Name, leader, ptyhost.Identity(leader)})
				a.Run.Replaying = kind.syntax.onlyResumes(args[1:])
				return
			}
		}
	}
}

// atShellPrompt reports whether keys would reach a shell, which would run them.
func (a *Agent) atShellPrompt() bool {
	leader := a.pane.Process().Foreground()
	if a.Kind == Shell {
		return a.Run.Guest.PID == 0 || a.Run.Guest.PID != a.Run.PID && leader == a.Run.PID
	}
	return a.kind.protocol == nil && isInteractiveShell(ptyhost.CommandLine(leader))
}

// isInteractiveShell reports whether args start a shell with no script to run.
func isInteractiveShell(args []string) bool {
	if len(args) == 0 || !slices.Contains([]string{"sh", "dash", "bash", "zsh", "fish", "ksh"}, strings.TrimPrefix(filepath.Base(args[0]), "-")) {
		return false
	}
	return !slices.ContainsFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
}
