package agent

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"conduit/gate"
	"conduit/gate/rules"
	"conduit/gate/screen"
	"conduit/internal/api"
)

// drawWithin is how long a dialog may take to be drawn once it is reported, or a
// program to respond to a key.
const drawWithin = time.Second

// questions follows what the agent asks in its own words, and our answer.
type questions struct {
	blockedAt time.Time
	// raisedAt is when the question was first seen.
	raisedAt time.Time
	// hookAt is when a hook last dealt with a question that has a dialog too.
	hookAt time.Time
	inMenu bool
	// answered is the last question answered, which may linger on the screen.
	answered string
}

// question returns what the agent is asking now, if anything.
func (a *Agent) question() (screen.Prompt, bool) {
	reported := a.Run.Reported == blocked
	if a.guard() == api.GuardNone || a.kind.native || a.trusted() && a.Run.Reported == working {
		return screen.Prompt{}, false
	}
	if a.trusted() && !reported {
		return screen.FindPlan(a.lines) // which Codex does not report
	}
	lines := slices.Clone(a.lines)
	for _, message := range a.recent { // which neither asks nor answers
		for i := range lines {
			lines[i] = strings.Replace(lines[i], message, "", 1)
		}
	}
	if prompt, found := screen.FindPrompt(lines, a.cursor, a.policy.Prompts()...); found {
		return prompt, true
	}
	if reported && a.elapsed(a.asked.blockedAt, drawWithin) {
		if prompt, found := screen.FindMenu(lines); found {
			return prompt, true
		}
		text := cmp.Or(a.pane.Terminal().Status().Message, "It asks something in its pane.")
		return screen.Prompt{Rule: "prompt.dialog", Text: text, No: []string{"Escape"}, Menu: true}, true
	}
	return screen.Prompt{}, false
}

// sameQuestion looks past how a question is wrapped, and where a menu's mark stands.
func sameQuestion(a, b string) bool {
	gist := func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("❯›●○▶➤→", r) {
			return -1
		}
		return r
	}
	return strings.Map(gist, a) == strings.Map(gist, b)
}

var wantsExactWords = regexp.MustCompile(`(?i)(passw(or)?d|passphrase|\bto confirm\b).*[:>?]$`)

// asksInPrivate reports whether the program reads a line that no message may
// become, such as a password. Only the person, in the pane, can answer that.
func (a *Agent) asksInPrivate() bool {
	process, line := a.pane.Process(), a.cursorLine()
	return !a.trusted() && (wantsExactWords.MatchString(line) || line != "" && process.EditsLines() && !process.Echoes())
}

// awaitsDecision reports whether a key might decide something.
func (a *Agent) awaitsDecision() bool {
	if a.Run.Reported == blocked || len(a.openGates()) > 0 {
		return true
	}
	prompt, asking := a.question()
	return asking && (prompt.Menu || !sameQuestion(prompt.Text, a.asked.answered) || a.lastText.After(a.keyAt))
}

// lingers reports whether a question is on the screen only because its answer has
// not shown yet. A line that is read without echo stays for good.
func (a *Agent) lingers(prompt screen.Prompt) bool {
	if !sameQuestion(prompt.Text, a.asked.answered) {
		return false
	}
	if prompt.Menu {
		return !a.elapsed(a.keyAt, showWithin)
	}
	return !a.lastText.After(a.keyAt) || !a.elapsed(a.keyAt, drawWithin)
}

// reviewQuestion keeps the prompt gate in step with the screen.
func (a *Agent) reviewQuestion() {
	if a.frozen || len(a.keys) > 0 || a.hookHasQuestion() {
		return
	}
	prompt, asking := a.question()
	a.asked.inMenu = prompt.Menu
	for _, g := range a.openGates() {
		if !readFromScreen(g) {
			continue
		}
		if sameQuestion(g.Text, prompt.Text) && (!prompt.Trust || a.asked.answered != "" || !a.folderTrusted()) {
			return
		}
		a.withdraw(g.ID, "the question has gone from the pane")
	}
	switch {
	case !asking:
		a.asked.answered = ""
	case a.Run.Reported != blocked && a.unsettled:
	case a.lingers(prompt):
	default:
		a.asked.raisedAt = time.Now()
		a.raiseQuestion(prompt)
	}
}

func readFromScreen(g gate.Gate) bool {
	return g.Source == api.SourcePrompt && g.Request == "" && g.Rule != messageRule
}

const asksAndWaits = "The agent asks, and waits for the answer."

// raiseQuestion puts a question to the person, unless they have answered it before.
func (a *Agent) raiseQuestion(prompt screen.Prompt) {
	thisCall := func(text string) bool { return prompt.Command != "" && sameQuestion(text, prompt.Command) }
	answeredAlready := sameQuestion(prompt.Text, a.asked.answered)
	if prompt.Trust && !answeredAlready && a.folderTrusted() || a.takeApproval(thisCall) {
		a.choose(prompt, answer{Yes: true})
		a.reviewKeys()
		return
	}
	g := api.Gate{Source: api.SourcePrompt, Text: prompt.Text, Command: prompt.Command, Rule: prompt.Rule, Reason: asksAndWaits, Routine: a.Run.Hooked && !prompt.Trust}
	if len(prompt.Options) > 0 {
		g.Options, g.HasYes = prompt.Options, len(prompt.Yes) > 0
		g.WantsText = !g.HasYes
	}
	verdict := a.judge(prompt.Command)
	switch {
	case prompt.Trust:
		g.Reason = "A yes is remembered, for every later agent and worktree of this project."
	case prompt.Command == "":
	case verdict.Action == rules.Pass:
		g.Reason = "The agent asks before it runs this. No rule holds it."
	default:
		g.Rule, g.Reason, g.Part, g.Routine = verdict.Rule, verdict.Reason, verdict.Part, false
	}
	if verdict.Action == rules.Deny && prompt.Command != "" {
		a.enqueue(Letter{From: FromConduit, Text: a.deny(g)})
		a.choose(prompt, answer{})
		a.reviewKeys()
		return
	}
	a.raise(gate.Gate{Gate: g})
}

// answerable checks that a decision would reach the question that g shows.
func (a *Agent) answerable(g gate.Gate, outcome api.Outcome) error {
	switch prompt, _ := a.question(); {
	case a.frozen:
		return fmt.Errorf("%s is frozen at another gate; decide that one first", a.Name)
	case !sameQuestion(prompt.Text, g.Text):
		a.withdraw(g.ID, "the question has gone from the pane")
		return fmt.Errorf("gate %s is withdrawn: its question has gone from the pane", g.ID)
	case outcome == api.Approved && len(prompt.Yes) == 0:
		return fmt.Errorf("this question has no plain yes; answer it in the pane, with `conduit attach %s`", a.Name)
	}
	return nil
}

// answer types a decision at the agent's question.
func (a *Agent) answer(g gate.Gate) {
	prompt, _ := a.question()
	if !sameQuestion(prompt.Text, g.Text) {
		return
	}
	an := answer{Yes: g.Outcome == api.Approved}
	if g.Outcome != api.Rejected {
		an.Option = slices.Index(g.Options, g.Words) + 1
	}
	a.choose(prompt, an)
	switch {
	case an.Yes && prompt.Trust:
		a.trustFolder()
	case !an.Yes && an.Option == 0 && g.Words != "":
		// Words are never typed at the question, which might read them as a yes.
		a.enqueueFor(g.ID, FromUser, g.Words)
	}
}
