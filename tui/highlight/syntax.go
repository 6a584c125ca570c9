// Package highlight finds what to colour in a diff: the syntax of each line, and the words
// in which a line differs from its old version.
//
// It knows comments, strings, numbers, keywords and calls, and no grammar. So it copes with
// a hunk, which is never a whole program, takes linear time, and has nothing to initialise.
package highlight

import "strings"

// Class is a kind of token.
type Class uint8

// The classes.
const (
	Plain Class = iota
	Keyword
	// Name is a function that is called or declared, or a key in a file of settings.
	Name
	String
	Number
	Comment
	// Classes is how many there are.
	Classes
)

// Span is the bytes of a line from From up to To.
type Span struct{ From, To int }

// Token is a span that is not Plain.
type Token struct {
	Span
	Class Class
}

// State is the comment or string that is open between two lines. The zero one is none.
type State struct{ open *region }

// Language is how one kind of file is read. The zero one finds nothing.
type Language struct {
	// regions are tried in order, so a longer opening comes first.
	regions  []region
	keywords map[string]bool
	// anyCase means that a keyword may be in capitals.
	anyCase bool
	// code has numbers and calls, keys has a word or string before ":" or "=", and tags
	// has a word after "<".
	code, keys, tags bool
}

// region is a comment or a string.
type region struct {
	// With no close it ends with its line.
	open, close string
	class       Class
	// after, if set, has the bytes that may come before it. It may always start a line.
	after string
	// multiline may go on past its line, raw has no escapes, and short holds one character.
	multiline, raw, short bool
}

// Line returns the tokens of one line, and the state at its end.
func (l *Language) Line(text string, state State) (tokens []Token, next State) {
	i := 0
	if r := state.open; r != nil {
		end, closed := r.end(text, 0)
		tokens = append(tokens, Token{Span{0, end}, r.class})
		if !closed {
			return tokens, state
		}
		i = end
	}
	for i < len(text) {
		var token Token
		token, next = l.tokenAt(text, i)
		if token.Class != Plain {
			tokens = append(tokens, token)
		}
		i = token.To
	}
	return tokens, next
}

// tokenAt takes at least one byte.
func (l *Language) tokenAt(text string, i int) (Token, State) {
	for n := range l.regions {
		r := &l.regions[n]
		if !r.opensAt(text, i) {
			continue
		}
		end, closed := r.end(text, i+len(r.open))
		switch {
		case closed && r.class == String && l.keys && isAssigned(text[end:]):
			return Token{Span{i, end}, Name}, State{}
		case closed:
			return Token{Span{i, end}, r.class}, State{}
		case r.multiline:
			return Token{Span{i, end}, r.class}, State{r}
		}
	}
	end := i + 1
	switch {
	case text[i] == '\\' && end < len(text) && !isWordByte(text[end]):
		end++ // an escaped quote opens nothing
	case isWordByte(text[i]):
		for end < len(text) && (isWordByte(text[end]) || l.keys && text[end] == '-' || isDigit(text[i]) && text[end] == '.') {
			end++
		}
		return Token{Span{i, end}, l.classOf(text[:i], text[i:end], text[end:])}, State{}
	}
	return Token{Span: Span{i, end}}, State{}
}

func (l *Language) classOf(before, word, after string) Class {
	if l.anyCase {
		word = strings.ToLower(word)
	}
	switch {
	case l.tags && (strings.HasSuffix(before, "<") || strings.HasSuffix(before, "</")):
		return Keyword
	case l.keys && isAssigned(after):
		return Name
	case l.keywords[word] && !strings.HasSuffix(before, "."):
		return Keyword
	case l.code && isDigit(word[0]):
		return Number
	case l.code && strings.HasPrefix(after, "("):
		return Name
	}
	return Plain
}

func isAssigned(after string) bool {
	after = strings.TrimLeft(after, " ")
	return strings.HasPrefix(after, "=") || strings.HasPrefix(after, ":") && !strings.HasPrefix(after, "://")
}

func (r *region) opensAt(text string, i int) bool {
	if text[i] != r.open[0] || !strings.HasPrefix(text[i:], r.open) {
		return false
	}
	if r.short {
		const longest = len(`\U0010ffff'`)
		inside, _, closed := strings.Cut(text[i+1:min(i+1+longest, len(text))], r.close)
		return closed && (strings.HasPrefix(inside, `\`) || len([]rune(inside)) == 1)
	}
	return r.after == "" || i == 0 || strings.IndexByte(r.after, text[i-1]) >= 0
}

// end returns where a region that is open at from ends, or else the end of the text.
func (r *region) end(text string, from int) (end int, closed bool) {
	if r.close == "" {
		return len(text), true
	}
	for i := from; i < len(text); i++ {
		if text[i] == r.close[0] && strings.HasPrefix(text[i:], r.close) {
			return i + len(r.close), true
		}
		if text[i] == '\\' && !r.raw {
			i++
		}
	}
	return len(text), false
}

// Resume guesses the state in which lines from the middle of a file begin. The first
// delimiter of a multiline region decides, by whether it looks like an end.
func (l *Language) Resume(lines []string) State {
	previous := ";"
	for _, line := range lines {
		for n := range l.regions {
			r := &l.regions[n]
			if !r.multiline {
				continue
			}
			before, after, found := strings.Cut(line, r.close)
			switch {
			case found && r.looksClosed(previous, before, after):
				return State{r}
			case found, strings.Contains(line, r.open):
				return State{}
			}
		}
		previous = line
	}
	return State{}
}

// looksClosed takes the text on each side of r.close, and the line above.
func (r *region) looksClosed(previous, before, after string) bool {
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	if strings.Contains(before, r.open) || after != "" && !strings.ContainsAny(after[:1], "),;]}") {
		return false
	}
	if r.open != r.close {
		return true
	}
	if before == "" {
		previous = strings.TrimSpace(previous)
		return previous != "" && !strings.ContainsAny(previous[len(previous)-1:], "=(:")
	}
	words := strings.Fields(before)
	return !strings.ContainsAny(before[len(before)-1:], "=(,:[{+") && !strings.Contains(before, " = ") && words[len(words)-1] != "return"
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// isWordByte counts all that is not ASCII, so that no token ends inside a character.
func isWordByte(b byte) bool {
	return b == '_' || isDigit(b) || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || b >= 0x80
}
