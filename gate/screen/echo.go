package screen

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// echoes recognises text that was put into a pane when the pane shows it again.
//
// Programs add prompts and borders, drop markup and wrap lines, so only letters
// and digits are compared. A command is an echo if the words that led up to it
// in the text lead up to it on screen too. That holds for as long as the text
// is remembered, since a program may redraw it at any time. A command with no
// words before it looks the same when the program runs it, so it is an echo
// only until it has been shown and the screen has settled.
type echoes struct {
	entered []echo
	draft   echo
	erased  []echo // earlier drafts, which the screen may still show
}

type echo struct {
	lines         []string // letters and digits only
	seen, settled bool
}

const maxEchoes = 32

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func lettersAndDigits(s string) string {
	return strings.Map(func(r rune) rune {
		if isLetterOrDigit(r) {
			return r
		}
		return -1
	}, s)
}

func newEcho(text string) (e echo) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		e.lines = append(e.lines, lettersAndDigits(line))
	}
	return e
}

func remember(list []echo, e echo) []echo {
	return append(list[max(0, len(list)+1-maxEchoes):], e)
}

func (es *echoes) add(text string) { es.entered = remember(es.entered, newEcho(text)) }

func (es *echoes) setDraft(text string) {
	old := es.draft
	es.draft = newEcho(text)
	extends := func(e echo) bool { return strings.HasPrefix(strings.Join(e.lines, ""), strings.Join(old.lines, "")) }
	if !extends(es.draft) && !slices.ContainsFunc(es.erased, extends) {
		es.erased = remember(es.erased, old)
	}
}

func (es *echoes) settle() {
	es.erased = nil
	for i := range es.entered {
		es.entered[i].settled = es.entered[i].seen
	}
}

// markEcho marks as seen each remembered text that f is an echo of, and reports whether
// there is one. above is the line above f.
func (es *echoes) markEcho(f *Finding, above string) bool {
	if len(es.entered)+len(es.erased)+len(es.draft.lines) == 0 {
		return false
	}
	before, _, _ := strings.Cut(f.Line, f.Command)
	command := lettersAndDigits(f.Command)
	shown := es.draft.shows(command, before, above)
	for _, list := range [][]echo{es.entered, es.erased} {
		for i := range list {
			if list[i].shows(command, before, above) {
				list[i].seen = true
				shown = true
			}
		}
	}
	return shown
}

func (e *echo) shows(command, before, above string) bool {
	for _, line := range e.lines {
		for from := 0; from < len(line); from++ {
			i := strings.Index(line[from:], command)
			if i < 0 {
				break
			}
			from += i
			if (from > 0 || !e.settled) && precedesOnScreen(line[:from], before, above) {
				return true
			}
		}
	}
	return false
}

// precedesOnScreen reports whether lead, the entered text before a command, also
// precedes the command on the screen.
func precedesOnScreen(lead, before, above string) bool {
	const enough = 16 // letters, beyond which a match is no accident
	shown := above + "\n" + before
	for matched := 0; lead != "" && matched < enough; matched++ {
		shown = strings.TrimRightFunc(shown, func(r rune) bool { return !isLetterOrDigit(r) })
		r, n := utf8.DecodeLastRuneInString(lead)
		var ok bool
		shown, ok = strings.CutSuffix(shown, string(r))
		if !ok {
			return false
		}
		lead = lead[:len(lead)-n]
	}
	return lead != "" || isInputPrompt(shown[strings.LastIndexByte(shown, '\n')+1:])
}

// isInputPrompt reports whether text can stand before typed words: nothing, a
// prompt or a label, but not a sentence or the announcement of a command.
func isInputPrompt(text string) bool {
	text = strings.ToLower(strings.TrimSpace(text))
	if last, _ := utf8.DecodeLastRuneInString(text); isLetterOrDigit(last) {
		return false
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return !isLetterOrDigit(r) })
	announcements := []string{"run", "running", "ran", "exec", "execute", "executing", "bash", "shell", "command"}
	return len(words) == 0 || strings.ContainsAny(text, "$#>%❯") || !slices.Contains(announcements, words[len(words)-1])
}
