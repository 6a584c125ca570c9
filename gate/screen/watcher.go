// Package screen finds risky commands and open questions in the rendered text
// of a program that has no hook.
//
// It is pure logic, with no timers and no I/O. A [Watcher] reports each
// occurrence of a risky command once: no line is skipped in a flood, a redraw
// raises nothing new, and neither does the echo of what was typed. What it
// reports may have run already.
package screen

import (
	"maps"
	"strings"
	"unsafe"

	"conduit/gate/rules"
)

// Finding is one occurrence of a risky command.
type Finding struct {
	Line    string
	Command string // from its first word
	Verdict rules.Verdict
}

// Rules find a risky command in a line of text. A policy is one.
type Rules interface {
	// Suspect is a cheap prefilter for JudgeLine. It must not retain the line.
	Suspect(line string) bool
	JudgeLine(line string, at rules.Place) (command string, v rules.Verdict)
}

type builtIn struct{}

func (builtIn) Suspect(line string) bool { return rules.Suspect(line) }

func (builtIn) JudgeLine(line string, at rules.Place) (string, rules.Verdict) {
	return rules.JudgeLine(line, at)
}

// maxRemembered bounds each of a Watcher's maps; it matches a pane's history.
const maxRemembered = 10_000

// Watcher follows one pane. It is not safe for concurrent use.
//
// It cannot tell one occurrence of a command from another, so it counts them:
// whatever is on screen or scrolls off beyond those already reported is new.
type Watcher struct {
	at       rules.Place
	rules    Rules
	reported map[string]int // by command: occurrences on screen, or erased since the last Settle
	history  map[string]int // by command: occurrences that have scrolled off
	pending  []Finding      // found in scrolled lines since the last Scan
	rows     []row          // the screen as last seen
	judged   map[string]*Finding
	above    []byte // the end of the last line that scrolled off
	scrolled bool   // since the last Scan
	echoes   echoes
}

type row struct {
	text    string
	finding *Finding
}

// NewWatcher returns a Watcher for a program that runs at the given place.
func NewWatcher(at rules.Place) *Watcher {
	return &Watcher{at: at, rules: builtIn{}, reported: map[string]int{}, history: map[string]int{}, judged: map[string]*Finding{}}
}

// Use replaces the rules, which are the built-in ones at first. Commands that are
// already on screen are not reported under the new rules. Passing the same rules again
// does nothing.
func (w *Watcher) Use(r Rules) {
	if r == w.rules {
		return
	}
	w.rules = r
	clear(w.judged)
	for i, old := range w.rows {
		if old.finding == nil && r.Suspect(old.text) {
			w.rows[i].finding = w.judge(old.text)
			if w.rows[i].finding != nil {
				w.reported[w.rows[i].finding.Command]++
			}
		}
	}
}

// Scrolled takes a logical line that has left the screen. It does not keep
// line, and allocates nothing for an ordinary one.
func (w *Watcher) Scrolled(line []byte) {
	w.scrolled = true
	if w.rules.Suspect(unsafe.String(unsafe.SliceData(line), len(line))) {
		f := w.judge(string(line))
		if f != nil && !w.echoes.markEcho(f, string(w.above)) {
			w.recordScrolled(f)
		}
	}
	const context = 512
	w.above = append(w.above[:0], line[max(0, len(line)-context):]...)
}

func (w *Watcher) recordScrolled(f *Finding) {
	if !takeOne(w.reported, f.Command) {
		w.pending = append(w.pending, *f)
	}
	if len(w.history) >= maxRemembered {
		clear(w.history)
	}
	w.history[f.Command]++
}

// takeOne removes one occurrence of command from counts, if there is one.
func takeOne(counts map[string]int, command string) bool {
	n := counts[command]
	if n > 1 {
		counts[command]--
	} else {
		delete(counts, command)
	}
	return n > 0
}

// Cleared says that the program has erased the history, and may print all of it again.
func (w *Watcher) Cleared() {
	for command, n := range w.history {
		w.reported[command] += n
	}
	clear(w.history)
}

// Scan takes the logical lines on screen after a write, and returns what is new
// since the last call, scrolled lines included. The cursor's line may be half
// written, so it waits for Settle.
func (w *Watcher) Scan(lines []string, cursor int) []Finding {
	w.read(lines)
	return w.report(w.occurrences(cursor))
}

// Settle is Scan for a screen that has stopped changing. The cursor's line
// counts too, and occurrences that were erased are forgotten.
func (w *Watcher) Settle(lines []string, _ int) []Finding {
	w.read(lines)
	findings := w.report(w.occurrences(noRow))
	w.echoes.settle()
	clear(w.reported)
	w.report(w.occurrences(noRow)) // with the echoes that have just expired
	return findings
}

// Prime records a screen without reporting what is on it: after a replay, a resize, or a
// return from the alternate screen.
func (w *Watcher) Prime(lines []string) {
	w.Scan(lines, noRow)
}

// Ignore takes text that the person entered or Conduit delivered. Its echo
// raises nothing, but the same command in the program's own words does.
func (w *Watcher) Ignore(text string) { w.echoes.add(text) }

// Typing takes the unsent draft so far, whose echo raises nothing.
func (w *Watcher) Typing(draft string) { w.echoes.setDraft(draft) }

const noRow = -1

// read judges the lines that have changed.
func (w *Watcher) read(lines []string) {
	returned := w.linesBackFromHistory(lines)
	for len(w.rows) < len(lines) {
		w.rows = append(w.rows, row{})
	}
	w.rows = w.rows[:len(lines)]
	w.scrolled = false
	for i, line := range lines {
		r := &w.rows[i]
		if r.text != line {
			*r = row{text: line}
			if w.rules.Suspect(line) {
				r.finding = w.judge(line)
			}
		}
		if i < returned && r.finding != nil && takeOne(w.history, r.finding.Command) {
			w.reported[r.finding.Command]++
		}
	}
}

// linesBackFromHistory counts the lines that have come back from the history, as they do
// when a pane grows: those above what was the top line.
func (w *Watcher) linesBackFromHistory(lines []string) int {
	if w.scrolled || len(w.history) == 0 {
		return 0
	}
	for top, r := range w.rows {
		if r.text == "" {
			continue
		}
		for i := top; i < len(lines); i++ {
			if strings.HasSuffix(lines[i], r.text) {
				return i - top
			}
		}
		break
	}
	return 0
}

func (w *Watcher) judge(line string) *Finding {
	f, ok := w.judged[line]
	if ok {
		return f
	}
	if command, v := w.rules.JudgeLine(line, w.at); v.Action != rules.Pass {
		f = &Finding{Line: line, Command: command, Verdict: v}
	}
	const maxJudged = 256
	if len(w.judged) >= maxJudged {
		clear(w.judged)
	}
	w.judged[line] = f
	return f
}

// occurrences returns the risky commands on screen that are not echoes.
func (w *Watcher) occurrences(skip int) []*Finding {
	var found []*Finding
	for i, r := range w.rows {
		if r.finding == nil || i == skip {
			continue
		}
		above := string(w.above)
		if i > 0 {
			above = w.rows[i-1].text
		}
		if !w.echoes.markEcho(r.finding, above) {
			found = append(found, r.finding)
		}
	}
	return found
}

// report returns the pending findings, and those on screen beyond the ones reported.
func (w *Watcher) report(onScreen []*Finding) []Finding {
	findings := w.pending
	w.pending = nil
	if len(onScreen) == 0 {
		return findings
	}
	if len(w.reported) > 2*maxRemembered {
		clear(w.reported)
	}
	missing := maps.Clone(w.reported)
	var fresh []*Finding
	for _, f := range onScreen {
		if !takeOne(missing, f.Command) {
			fresh = append(fresh, f)
		}
	}
	for _, f := range fresh {
		if old, ok := redrawn(missing, f.Command); ok {
			takeOne(missing, old)
			takeOne(w.reported, old)
		} else {
			findings = append(findings, *f)
		}
		w.reported[f.Command]++
	}
	return findings
}

// redrawn finds a command that has gone from the screen and of which this one
// is a longer or shorter form, as when text streams in or is wrapped anew.
func redrawn(missing map[string]int, command string) (string, bool) {
	for old := range missing {
		if strings.HasPrefix(command, old) || strings.HasPrefix(old, command+" ") {
			return old, true
		}
	}
	return "", false
}
