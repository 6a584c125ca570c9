package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/controller"
	"conduit/ptyhost"
	"conduit/store/config"
	"conduit/workspace/project"
)

// probe is the questions that an agent has for the disk and /proc. It is made under the
// agent's lock, and run without it.
type probe struct {
	// process is nil once the program has exited.
	process *ptyhost.Process
	dir     string
	// inShell is set for the person's shell, in which shellAgent may run.
	inShell    bool
	shellAgent shellAgent
	// mayBeShell is set for a program with no hook, which may start a shell of its own.
	mayBeShell             bool
	needsTrust, needsInput bool
	// settings is set once a turn has failed, since a usage limit may be the cause.
	settings *config.Loader
}

// facts are a probe's answers.
type facts struct {
	controller.Facts
	location location
	// command is the program in the foreground of a shell, if that could be read.
	command string
	// shellAgent is the agent that runs in the shell now, and shellAgentArgs its command line if it is new.
	shellAgent     shellAgent
	shellAgentArgs []string
}

// location is where a program stands, which for a shell may be anywhere.
type location struct{ dir, branch string }

func (a *Agent) probe() probe {
	p := probe{dir: a.identity.Dir}
	if a.controller.Exited() {
		return p
	}
	p.process = a.pane.Process()
	p.inShell = a.identity.Kind == adapter.Shell
	p.shellAgent = a.process.ShellAgent
	p.mayBeShell = a.controller.Kind().Adapter == nil
	p.needsTrust, p.needsInput = a.controller.Needs()
	if a.controller.TurnFailed() {
		p.settings = a.fleet.deps.Launcher.Settings
	}
	return p
}

// learn takes in a probe's answers.
func (a *Agent) learn(now time.Time, found facts) {
	// A frozen pane keeps its agent, so that the gate is still the person's to decide.
	if found.shellAgent != a.process.ShellAgent && !a.controller.Frozen() && !a.controller.Exited() {
		a.noticeShellAgent(now, found.shellAgent, found.shellAgentArgs)
	}
	a.stateReported = false
	a.location = found.location
	a.command = cmp.Or(found.command, a.command)
	found.LimitResets = a.usage.LastReset()
	a.controller.Learn(found.Facts)
	a.controller.UsePolicy(a.policy.Current())
}

func (p probe) run(trust folderTrust) (found facts) {
	if p.inShell {
		found.shellAgent, found.shellAgentArgs = p.findShellAgent()
	}
	found.location.dir = p.workingDir()
	found.location.branch = project.Branch(found.location.dir)
	if p.process == nil {
		return found
	}
	leader := p.process.Foreground()
	switch {
	case p.inShell:
		found.command = p.commandName(leader)
		found.AtShellPrompt = found.shellAgent.PID == 0 || found.shellAgent.PID != p.process.PID && leader == p.process.PID
	case p.mayBeShell:
		found.AtShellPrompt = isInteractiveShell(ptyhost.CommandLine(leader))
	}
	if p.settings != nil {
		settings, _ := p.settings.Load() // a fault in them gives the defaults
		found.Limits = settings.Limits
	}
	if p.needsTrust {
		found.Folder = trust.Of(found.location.dir)
	}
	if p.needsInput {
		found.ReadsInput = !p.process.Tree().NotReadingInput()
	}
	return found
}

func (p probe) workingDir() string {
	if p.process == nil {
		return p.dir
	}
	return cmp.Or(ptyhost.WorkingDir(cmp.Or(p.shellAgent.PID, p.process.PID)), p.dir)
}

// findShellAgent notices an agent leaving a shell pane, or starting there without its shim.
func (p probe) findShellAgent() (running shellAgent, args []string) {
	if p.shellAgent.PID != 0 && ptyhost.Identity(p.shellAgent.PID) == p.shellAgent.Identity {
		return p.shellAgent, nil
	}
	leader := p.process.Foreground()
	if leader == p.process.PID {
		return running, nil
	}
	args = programOf(leader)
	if len(args) == 0 {
		return running, nil
	}
	kind, known := adapter.ByProgram(args[0])
	if !known {
		return running, nil
	}
	return shellAgent{Kind: kind.Name, PID: leader, Identity: ptyhost.Identity(leader), Dir: ptyhost.WorkingDir(leader)}, args
}

// isInteractiveShell reports whether args start a shell with no script to run.
func isInteractiveShell(args []string) bool {
	if len(args) == 0 || !slices.Contains([]string{"sh", "dash", "bash", "zsh", "fish", "ksh"}, strings.TrimPrefix(filepath.Base(args[0]), "-")) {
		return false
	}
	return !slices.ContainsFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
}

// commandName is the name of a process's program, or "" if the process has gone.
func (p probe) commandName(pid int) string {
	args := programOf(pid)
	if len(args) == 0 {
		return ""
	}
	name := strings.TrimPrefix(filepath.Base(args[0]), "-")
	if self, _ := os.Executable(); pid == p.process.PID && name == filepath.Base(self) {
		return filepath.Base(p.process.Spec.Path) // a pane begins as Conduit, which executes the shell
	}
	return name
}

// programOf returns a process's arguments. A script's interpreter is left out, so
// that a script goes by its own name.
func programOf(pid int) []string {
	args := ptyhost.CommandLine(pid)
	if len(args) > 1 && strings.Contains(args[1], "/") && isInterpreter(args[0]) {
		return args[1:]
	}
	return args
}

func isInterpreter(path string) bool {
	name := strings.TrimRight(filepath.Base(path), "0123456789.")
	return slices.Contains([]string{"sh", "bash", "node", "bun", "python", "ruby", "perl"}, name)
}
