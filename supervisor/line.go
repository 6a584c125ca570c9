package supervisor

import (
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
	// normalized is its words, without what a redraw changes: spacing, decoration,
	// spinners and clocks. It is empty for a line that says nothing.
	normalized string
	// details is the normalized text of the indented lines under a failure.
	details string
}

func parseLine(text string) line {
	text = strings.TrimRightFunc(strings.TrimLeftFunc(llm.Clip(text, maxLine), isFrame), func(r rune) bool { return isFrame(r) || r == ' ' })
	var normalized strings.Builder
	normalized.Grow(len(text))
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		word = strings.Trim(word, ".:")
		if len(word) > 2 && strings.Trim(word, operators) == "" {
			continue // a progress bar, or a rule
		}
		if word != "" && !isClock(word) {
			normalized.WriteString(strings.ToLower(word))
			normalized.WriteByte(' ')
		}
	}
	if isSpinner(text, normalized.String()) || strings.Trim(normalized.String(), operators+" ") == "" {
		return line{}
	}
	return line{text: text, normalized: strings.TrimSpace(normalized.String())}
}

func isFrame(r rune) bool { return r >= '─' && r <= '▟' }

// operators change what a line of code means, so a line that differs in them is new.
const operators = "<>=!&+"

func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".:"+operators, r)
}

// isClock matches 12s, 1.5ms, 2m30s and 10:42:07.
func isClock(word string) bool {
	return word[0] >= '0' && word[0] <= '9' && strings.Trim(word, "0123456789.:hms") == "" && strings.ContainsAny(word, ":hms")
}

// isSpinner matches the status lines that agents animate, whose words change too.
func isSpinner(text, normalized string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text))
	animated := unicode.Is(unicode.Braille, first) || strings.ContainsRune("·✢✳✶✻✽◐◓◑◒", first) && strings.Contains(text, "…")
	return animated || strings.Contains(normalized, "esc to interrupt")
}

// sameButForNumbers reports whether two lines differ in their numbers alone.
func (l line) sameButForNumbers(old line) bool {
	return slices.Equal(strings.FieldsFunc(l.normalized, isCount), strings.FieldsFunc(old.normalized, isCount))
}

func isCount(r rune) bool { return unicode.IsDigit(r) || r == '.' || r == ' ' }

var failureWords = []string{"error", "errors", "fail", "failed", "failure", "fatal", "panic", "exception", "denied", "refused", "err"}

// isFailure reports whether the line reads like a command's failure, and not like "0 failed".
func (l line) isFailure() bool {
	previous := ""
	for word := range strings.FieldsSeq(l.normalized) {
		word = strings.Trim(word, operators)
		if previous != "0" && previous != "no" && (slices.Contains(failureWords, word) || strings.HasSuffix(word, "error")) {
			return true
		}
		previous = word
	}
	return strings.Contains(l.normalized, "command not found") || strings.Contains(l.normalized, "no such file")
}

func (l line) indent() int { return len(l.text) - len(strings.TrimLeft(l.text, " ")) }

// withDetails returns lines[0], with the lines indented under it as its details.
func withDetails(lines []line) line {
	l := lines[0]
	for _, next := range lines[1:] {
		if next.indent() <= l.indent() {
			break
		}
		l.details += "\n" + next.normalized
	}
	return l
}
