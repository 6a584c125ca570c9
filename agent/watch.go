package agent

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/gate"
	"conduit/gate/rules"
	"conduit/gate/screen"
	"conduit/internal/api"
	"conduit/ptyhost"
	"conduit/vterm"
)

func (a *Agent) terminalHandler() vterm.Handler {
	return vterm.Handler{
		Scrolled: func(line []byte) {
			a.scrolled = true
			a.watcher.Scrolled(line)
			for _, r := range a.readers() {
				r.Scrolled(a.ID, line)
			}
		},
		Cleared:   func() { a.watcher.Cleared() },
		Status:    a.heardStatus,
		Title:     a.heardTitle,
		Bell:      func() { a.fleet.Notify(api.Notice{Agent: a.ID, Bell: true}) },
		Clipboard: func(text string) { a.fleet.Notify(api.Notice{Agent: a.ID, Clipboard: text}) },
	}
}

// heardOutput is on the path of every byte, so it does only what cannot wait.
func (a *Agent) heardOutput() (changed bool) {
	defer a.painted.Raise()
	term := a.pane.Terminal()
	lines, cursor := term.Lines()
	if !a.scrolled && cursor == a.cursor && slices.Equal(lines, a.lines) {
		return false
	}
	if a.scrolled || cursor != a.cursor || !a.unsettled {
		a.cursorSince = time.Now()
	}
	a.lines, a.cursor = append(a.lines[:0], lines...), cursor
	a.lastText, a.scrolled, a.unsettled, a.unread = time.Now(), false, true, true
	if a.lastText.Sub(a.policyAt) > policyFresh {
		a.readPolicy()
	}
	if alternate := term.Modes().AltScreen; alternate != a.alternate {
		if a.alternate = alternate; !alternate {
			a.watcher.Prime(a.mainLines) // they are back, not new
		}
		a.setDraft("") // such as the q that ended a pager
	}
	if !a.alternate {
		a.mainLines = append(a.mainLines[:0], lines...)
	}
	if !a.cursorSince.IsZero() && a.lastText.Sub(a.cursorSince) > settleAfter {
		// A status line that ticks never settles, so it is read once as it stands.
		a.cursorSince, cursor = time.Time{}, -1
	}
	a.raiseFindings(a.watcher.Scan(a.lines, cursor))
	a.sawText()
	a.reviewAt(a.lastText.Add(enterAfter))
	return true
}

// maxShown is how many of a burst of risky lines one gate spells out.
const maxShown = 200

// raiseFindings freezes an agent that has no hook and printed risky commands.
func (a *Agent) raiseFindings(findings []screen.Finding) {
	if len(findings) == 0 || a.guard() == api.GuardNone || a.stopping || a.Run.Replaying {
		return
	}
	if (a.Run.Hooked || a.kind.asksFirst) && !a.policy.ScreenAlways() {
		for _, finding := range findings {
			a.tell(Mentioned, finding.Line)
		}
		return
	}
	if findings = a.news(findings); len(findings) == 0 {
		return
	}
	a.freeze()
	for burst := range slices.Chunk(findings, maxShown) {
		var commands []string
		for _, finding := range burst {
			commands = append(commands, finding.Command)
		}
		verdict, text := burst[0].Verdict, strings.Join(commands, "\n")
		a.raise(gate.Gate{Gate: api.Gate{
			Source: api.SourceScreen, Text: text, Command: text,
			Rule: verdict.Rule, Reason: verdict.Reason, Part: verdict.Part,
		}})
	}
	a.publish()
}

// news drops the findings that the person is being asked about already.
func (a *Agent) news(findings []screen.Finding) []screen.Finding {
	asked := map[string]bool{}
	for _, g := range a.openGates() {
		for command := range strings.SplitSeq(g.Text, "\n") {
			asked[command] = true
		}
	}
	// A program that asks before it runs a command waits by itself.
	prompt, _ := a.question()
	return slices.DeleteFunc(findings, func(f screen.Finding) bool {
		known := asked[f.Command] || prompt.Command != "" && strings.Contains(prompt.Command, f.Verdict.Part)
		asked[f.Command] = true
		return known
	})
}

// readScreen takes in a screen that changed without any output.
func (a *Agent) readScreen() {
	lines, cursor := a.pane.Terminal().Lines()
	a.lines, a.cursor, a.alternate = slices.Clone(lines), cursor, a.pane.Terminal().Modes().AltScreen
}

func (a *Agent) freeze() {
	a.pane.Process().Tree().Freeze()
	a.frozen = true
}

// thaw lets the agent go on, unless another gate holds it too.
func (a *Agent) thaw() {
	if a.frozen = slices.ContainsFunc(a.openGates(), freezes); !a.frozen {
		a.pane.Process().Tree().Thaw()
		a.lastText, a.lastWork = time.Now(), time.Now() // the quiet was ours, not its own
	}
}

func freezes(g gate.Gate) bool {
	return g.Source == api.SourceScreen || g.Source == api.SourceSupervisor
}

// abort ends a frozen agent's risky commands and interrupts it. All of it must
// come before the thaw, or the command would run.
func (a *Agent) abort() {
	process := a.pane.Process()
	for _, pid := range process.Tree().PIDs() {
		if pid != process.PID && pid != a.Run.Guest.PID && a.judge(shellCommand(programOf(pid)...)).Action != rules.Pass {
			ptyhost.Tree(pid).Kill()
		}
	}
	a.interrupt()
}

func (a *Agent) interrupt() {
	switch {
	case a.kind.interrupt != nil:
		a.pressKeys(a.kind.interrupt...)
	case !a.pane.Process().Interrupt():
		a.pressKeys("C-c")
	}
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

// shellCommand quotes words for any POSIX shell.
func shellCommand(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
