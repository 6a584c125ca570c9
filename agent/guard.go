package agent

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"conduit/agent/controller"
	"conduit/agent/guard"
	"conduit/gate"
	"conduit/gate/policy"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/internal/timeutil"
	"conduit/ptyhost"
)

// This file is the server's side of the command guard. Package guard has the shims.

// commandGuard is what is known of an agent's processes and shims. It is safe for concurrent use.
type commandGuard struct {
	mu sync.Mutex
	// own are the processes of the agent itself, as its hook has shown them.
	own []int
	// allowed has the identity of each process that was let go, by its ID. All that it starts may run too.
	allowed map[int]string
	// policy and stamp are what the shims were last written for.
	policy *policy.Policy
	stamp  string
}

func (g *commandGuard) noteAgent(hookAncestry []int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.own = hookAncestry
}

func (g *commandGuard) isAgent(pid int) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Contains(g.own, pid)
}

func (g *commandGuard) allow(pid int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	allowed := map[int]string{pid: ptyhost.Identity(pid)}
	for other, identity := range g.allowed {
		if ptyhost.Identity(other) == identity {
			allowed[other] = identity
		}
	}
	g.allowed = allowed
}

func (g *commandGuard) isAllowed(pid int) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	identity, known := g.allowed[pid]
	return known && ptyhost.Identity(pid) == identity
}

// isNews reports whether shims are yet to be written for a policy and a PATH's stamp.
func (g *commandGuard) isNews(p *policy.Policy, stamp string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	isNews := p != g.policy || stamp != g.stamp
	g.policy = p
	g.stamp = stamp
	return isNews
}

// refreshShims follows the policy, and the programs that have been installed since the launch.
func (a *Agent) refreshShims() {
	a.mu.Lock()
	folder := guard.Folder(a.process.GuardFolder)
	a.mu.Unlock()
	_, env := a.Surroundings()
	path := api.Env(env).Get("PATH")
	if folder == "" || !a.guard.isNews(a.policy.Refresh(), guard.Stamp(path)) {
		return
	}
	if err := a.fleet.deps.Launcher.WriteShims(folder, a.identity.ProjectID, path); err != nil {
		a.fleet.deps.Warn(fmt.Errorf("the command guard of %s is out of date: %w", a.Info().Name, err))
	}
}

// approveParts keeps the guard from asking again about what a hook has let go.
func (a *Agent) approveParts(call gate.ToolCall, v rules.Verdict) {
	if v.Rule == "" {
		return
	}
	place, _ := a.Surroundings()
	matches := a.policy.Current().HeldParts(call, place)
	a.update(func(time.Time) { a.controller.ApproveParts(call.ID, matches) })
}

// Guard judges a command that a shim has stopped, and blocks while a gate holds it. It
// returns why the command may not run, or "". Ancestry is the shim and its parents in the
// pane. The context must last until the shim has hung up.
func (a *Agent) Guard(ctx context.Context, command api.GuardedCommand, ancestry []int) (refusal string, err error) {
	info, calls := a.Workplace(), a.fleet.deps.ToolCalls
	if info.Guard == api.GuardNone || len(ancestry) == 0 || len(command.Args) == 0 {
		return "", nil
	}
	call := Call{Agent: info, Request: command.Request, Policy: a.policy.Refresh()}
	call.Place, call.Env = a.Surroundings()
	call.Place.DirIsExact = true
	call.ToolCall = gate.ToolCall{Command: commandLine(command, call.Env), Dir: string(command.Dir)}
	v := call.Policy.Judge(call.ToolCall, call.Place)
	// A command that the agent starts with no shell in between has been through its hook.
	isAgentsOwn := len(ancestry) > 1 && a.guard.isAgent(ancestry[1]) && string(command.Args[0]) == "git"
	// The rules pass the removal of a temporary folder or a cache, whatever has been moved there.
	mayHideLoss := v.Action == rules.Pass && v.Rule == "" && string(command.Args[0]) == "rm"
	switch {
	case v.Action == rules.Pass && !mayHideLoss, isAgentsOwn:
		return "", nil
	case v.Action != rules.Deny && slices.ContainsFunc(ancestry, a.guard.isAllowed):
		return "", nil
	}
	since := scriptStart(ancestry)
	a.update(func(now time.Time) { a.controller.AtWorkSince(now, since) })
	if mayHideLoss {
		v = call.Policy.Judge(call.ToolCall, call.Place, calls.MovedWork(ctx, call)...)
	}
	if v.Action == rules.Pass || v.Action == rules.Hold && calls.IsThrowaway(ctx, call, v) {
		return "", nil
	}
	r, err := a.ruleOnCommand(ctx, call, v, ancestry)
	if err == nil && r.Refusal == "" {
		a.guard.allow(ancestry[0])
	}
	return r.Refusal, err
}

func (a *Agent) ruleOnCommand(ctx context.Context, call Call, v rules.Verdict, ancestry []int) (r api.Ruling, err error) {
	// A screen gate may be about this very command.
	if _, err := a.until(ctx, func(info api.Agent) bool { return !info.Frozen }); err != nil {
		return r, err
	}
	run := controller.CommandRun{Request: call.Request, Text: call.Command, Dir: call.Dir, Verdict: v}
	var approved bool
	a.update(func(time.Time) { approved = a.controller.TakeApproved(run) })
	if approved {
		return r, nil
	}
	var ruled func(api.Ruling)
	run.Chain = a.chain(ancestry)
	run.Verdict, ruled = a.fleet.deps.ToolCalls.JudgeScripted(ctx, call, v, func() <-chan struct{} { return whenEnded(ancestry[0]) })
	defer func() { ruled(r) }()
	var gateID string
	a.update(func(now time.Time) { r, gateID = a.controller.ApplyCommand(now, run) })
	if gateID != "" {
		r, err = a.awaitGate(ctx, gateID)
	}
	if err != nil {
		r.Refusal = "The command was not run: its script stopped waiting."
	}
	return r, err
}

// maxSilentWork bounds how far back a silent script's changes count as sure to be its own.
const maxSilentWork = time.Minute

// scriptStart is since when the script that has started a shim is known to be at work. The
// pane's first process may have been waiting for input, so its start says nothing.
func scriptStart(ancestry []int) time.Time {
	if len(ancestry) < 3 {
		return time.Now()
	}
	return timeutil.Later(ptyhost.StartedAt(ancestry[1]), time.Now().Add(-maxSilentWork))
}

// commandLine has the variables in front that a script has set, where they say what it acts on.
func commandLine(command api.GuardedCommand, agentEnv api.Env) string {
	var words []string
	for _, entry := range command.Env {
		if name, value, _ := strings.Cut(entry, "="); value != agentEnv.Get(name) {
			words = append(words, name+"="+textfmt.ShellWords(value))
		}
	}
	for _, arg := range command.Args {
		words = append(words, textfmt.ShellWords(string(arg)))
	}
	return strings.Join(words, " ")
}

// chain names the programs that have started a shim, outermost first. It leaves out the
// agent itself, and the shell in which that runs each command.
func (a *Agent) chain(ancestry []int) string {
	var names []string
	for _, pid := range slices.Backward(ancestry[1:]) {
		args := programOf(pid)
		if len(args) == 0 || a.guard.isAgent(pid) || filepath.Base(args[0]) == a.Info().Kind {
			names = nil
			continue
		}
		args[0] = filepath.Base(args[0])
		runsText := slices.ContainsFunc(args[1:], func(arg string) bool { return arg == "-c" || arg == "-lc" || arg == "-ec" || arg == "-e" })
		if runsText {
			args = args[:1]
		}
		if isShell := isInteractiveShell(args); len(names) > 0 || !isShell || pid == ancestry[1] {
			names = append(names, textfmt.Shorten(strings.Join(args, " "), 50))
		}
	}
	if program := programOf(ancestry[0]); len(program) > 0 {
		names = append(names, filepath.Base(program[0]))
	}
	return strings.Join(names, " → ")
}

// whenEnded returns a channel that is closed soon after a process has ended.
func whenEnded(pid int) <-chan struct{} {
	ended, identity := make(chan struct{}), ptyhost.Identity(pid)
	go func() {
		defer close(ended)
		for pause := 5 * time.Millisecond; identity != "" && ptyhost.Identity(pid) == identity; pause = min(2*pause, time.Second) {
			time.Sleep(pause)
		}
	}()
	return ended
}
