package rules

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxTextCommand = 2048 // bytes read from the word where a command may start
	maxGuesses     = 32   // such words tried in one line
)

// JudgeLine looks for a risky command that starts at any word of a line of
// text. It returns the first, which is a part of line, and its verdict.
func JudgeLine(line string, at Place) (command string, v Verdict) {
	t := keywords()
	from := 0
	for range maxGuesses {
		start := t.next(line, from)
		if start < 0 {
			break
		}
		from = start + nameLength(line[start:]) + 1
		before := line[max(0, start-maxTextCommand):start]
		rest := line[start:min(len(line), start+maxTextCommand)]
		if isQuotedData(before) {
			continue
		}
		word := rest[:nameLength(rest)]
		if oneOf(strings.ToLower(word), sqlVerbs) {
			command = sqlExtent(before, rest)
			v = JudgeSQL(command)
		} else {
			lead := prefixLength(before)
			command = commandExtent(before[:len(before)-lead], line[start-lead:start+len(rest)])
			v = judgeGuess(command, at)
			if word == "find" && v.Action == Pass && strings.Contains(command, " -name ") {
				from = max(from, start+len(command)-lead) // what it would delete is disposable
			}
		}
		if v.Action != Pass && !hasPlaceholder(command) {
			return command, v
		}
	}
	return "", Verdict{Action: Pass}
}

// JudgeAt reads the command that starts at an offset in a line of text. It finds
// none in the middle of a word, or in a quoted pattern or message.
func JudgeAt(line string, start int, at Place) (command string, v Verdict) {
	before := line[max(0, start-maxTextCommand):start]
	if before != "" && inWord[before[len(before)-1]] != 0 || isQuotedData(before) {
		return "", Verdict{Action: Pass}
	}
	lead := prefixLength(before)
	command = commandExtent(before[:len(before)-lead], line[start-lead:min(len(line), start+maxTextCommand)])
	return command, judgeGuess(command, at)
}

func judgeGuess(command string, at Place) Verdict {
	at.TextOnly = true
	w := newWalker(at)
	w.inText = true
	w.script(command, Word{})
	w.exceeded = nil // text from a screen is held only for a command found in it, never for exceeding a limit
	return w.verdict()
}

// unparsed judges source that is not bash by the text rules.
func (w *walker) unparsed(source string) {
	if w.inText {
		w.run(source, literals(strings.Fields(source)), Word{})
		return
	}
	w.unread = append(w.unread, source)
	for line := range strings.Lines(strings.ReplaceAll(source, "\\\n", "")) {
		if !w.spend(1) {
			return
		}
		_, v := JudgeLine(strings.TrimRight(line, "\r\n"), w.at)
		for _, m := range v.Matches {
			m.Call.Dir = "" // an unparsed line may have changed directory
			m.Call.Script = w.inScript
			m.Call.Remote = m.Call.Remote || w.remote
			w.commands = append(w.commands, &command{Call: m.Call, textRule: &Rule{ID: m.Rule, Reason: m.Reason}})
		}
	}
}

// prefixLength returns how much of the text before a program belongs to its command:
// its directory, a sudo or the like, and a cd.
func prefixLength(before string) int {
	rest := strings.TrimSuffix(before, `\`)
	if strings.HasSuffix(rest, "/") {
		rest = strings.TrimRightFunc(rest, func(r rune) bool { return r < utf8.RuneSelf && inWord[r] != 0 || r == '/' || r == '.' })
	}
	for _, wrapper := range []string{"npx ", "python ", "python3 ", "php ", "sudo "} {
		rest = strings.TrimSuffix(rest, wrapper)
	}
	if chain, ok := strings.CutSuffix(rest, " && "); ok {
		if lead, ok := strings.CutSuffix(chain[:max(0, strings.LastIndexByte(chain, ' '))], "cd"); ok {
			rest = lead
		}
	}
	return len(before) - len(rest)
}

// proseWords end a command that runs on into a sentence.
const proseWords = "to and or but because so which that is was will would can could should the on if when instead failed succeeded"

// commandExtent returns the command that starts text, without what is written around it.
func commandExtent(before, text string) string {
	closer := byte('`')
	if strings.HasSuffix(before, `"`) || strings.HasSuffix(before, "'") {
		closer = before[len(before)-1]
	}
	depth := 0
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == closer, b == '`', b == ')' && depth == 0, endsCommand(text[i:]):
			return trimSentence(text[:i])
		case b == '\\':
			i++
		case b == '(':
			depth++
		case b == ')':
			depth--
		case b == '"' || b == '\'':
			n := strings.IndexByte(text[i+1:], b)
			if n < 0 {
				return trimSentence(text[:i])
			}
			i += n + 1
		}
	}
	return trimSentence(text)
}

// endsCommand reports whether text, which follows part of a command, is no longer part of it.
func endsCommand(text string) bool {
	if r, _ := utf8.DecodeRuneInString(text); r >= utf8.RuneSelf {
		return unicode.IsSymbol(r) || unicode.IsPunct(r) // borders, dashes, curly quotes
	}
	if len(text) < 2 {
		return false
	}
	if text[0] == ' ' {
		word := text[1 : 1+lengthUntil(text[1:], " ")]
		return oneOf(word, proseWords) || strings.HasPrefix(word, "(") || strings.HasPrefix(word, "[") || strings.HasPrefix(text, "     ")
	}
	return text[1] == ' ' && strings.IndexByte(",?", text[0]) >= 0
}

func trimSentence(s string) string {
	s = strings.TrimRight(s, " \t,:;?!|")
	if word := strings.TrimRight(s, "."); word != "" && isAlnum(word[len(word)-1]) {
		s = word
	}
	return strings.TrimSuffix(s, "**")
}

// hasPlaceholder reports whether a command is advice, as in git's own
// (use "git restore <file>..." to discard changes).
func hasPlaceholder(command string) bool {
	_, rest, _ := strings.Cut(command, " <")
	name, _, ok := strings.Cut(rest, ">")
	return ok && name != "" && !strings.ContainsAny(name, " (<")
}

// isQuotedData reports whether what follows before is inside a quoted pattern or message.
func isQuotedData(before string) bool {
	open := strings.LastIndexAny(before, `"'`)
	if open < 0 || strings.Count(before, before[open:open+1])%2 == 0 {
		return false
	}
	for word := range strings.FieldsSeq(before[strings.LastIndexAny(before[:open], "|;&(`")+1 : open]) {
		if oneOf(word, "grep rg egrep commit") {
			return true
		}
	}
	return false
}
