package supervisor

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"conduit/internal/llm"
)

const maxLine = 1000

// line is a line of an agent's text.
type line struct {
	text string
	// gist is its words, without what a redraw changes: spacing, punctuation,
	// spinners and clocks. It is empty for a line that says nothing.
	gist string
	// details is the gist of the lines that belong to a failure, where they were printed with it.
	details string
}

func parseLine(text string) line {
	text = strings.TrimRightFunc(strings.TrimLeftFunc(llm.Clip(text, maxLine), isFrame), func(r rune) bool { return isFrame(r) || r == ' ' })
	var gist strings.Builder
	gist.Grow(len(text))
	for word := range strings.FieldsFuncSeq(text, partsWords) {
		word = strings.Trim(word, ".:")
		if word != "" && !isClock(word) {
			gist.WriteString(strings.ToLower(word))
			gist.WriteByte(' ')
		}
	}
	if isSpinner(text, gist.String()) {
		return line{}
	}
	return line{text: text, gist: strings.TrimSpace(gist.String())}
}

func isFrame(r rune) bool { return r >= '─' && r <= '▟' }

func partsWords(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' && r != ':'
}

// isClock matches 12s, 1.5ms, 2m30s and 10:42:07.
func isClock(word string) bool {
	return word[0] >= '0' && word[0] <= '9' && strings.Trim(word, "0123456789.:hms") == "" && strings.ContainsAny(word, ":hms")
}

// isSpinner matches the status lines that agents animate, whose words change too.
func isSpinner(text, gist string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text))
	animated := unicode.Is(unicode.Braille, first) || strings.ContainsRune("·✢✳✶✻✽◐◓◑◒", first) && strings.Contains(text, "…")
	return animated || strings.Contains(gist, "esc to interrupt")
}

// recounts reports whether two lines differ in their numbers alone.
func (l line) recounts(old line) bool {
	return slices.Equal(strings.FieldsFunc(l.gist, isCount), strings.FieldsFunc(old.gist, isCount))
}

func isCount(r rune) bool { return unicode.IsDigit(r) || r == '.' || r == ' ' }

var failureWords = []string{"error", "errors", "fail", "failed", "failure", "fatal", "panic", "exception", "denied", "refused", "err"}

// failure reports whether the line reads like a command's failure, and not like "0 failed".
func (l line) failure() bool {
	previous := ""
	for word := range strings.FieldsSeq(l.gist) {
		if previous != "0" && previous != "no" && (slices.Contains(failureWords, word) || strings.HasSuffix(word, "error")) {
			return true
		}
		previous = word
	}
	return strings.Contains(l.gist, "command not found") || strings.Contains(l.gist, "no such file")
}

var exitStatus = regexp.MustCompile(`\b(?:exit(?:ed)?(?: with)?(?: code| status)?|error) \d+$`)

// statusOnly reports whether the line says how a command ended and not why, so that
// any two failures may share it.
func (l line) statusOnly() bool { return exitStatus.MatchString(l.gist) }

func (l line) indent() int { return len(l.text) - len(strings.TrimLeft(l.text, " ")) }

// withDetails returns lines[0] with the lines that hang under it.
func withDetails(lines []line) line {
	l := lines[0]
	for _, next := range lines[1:] {
		if next.indent() <= l.indent() {
			break
		}
		l.details += "\n" + next.gist
	}
	return l
}
