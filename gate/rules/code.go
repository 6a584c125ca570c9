package rules

import "strings"

// language is the minimum of syntax needed to tell code from comments and strings in
// Python, JavaScript, Ruby, Perl and PHP.
type language struct {
	comment   string
	backticks bool // they run a command
	bareCalls bool // a call needs no parentheses
}

var javaScript = language{comment: "//"}

func syntaxOf(tool string) language {
	switch {
	case oneOf(tool, "ruby perl rails php artisan"):
		return language{comment: "#", backticks: true, bareCalls: true}
	case oneOf(tool, "node nodejs bun deno tsx ts-node"):
		return javaScript
	}
	return language{comment: "#"}
}

type tokenKind uint8

const (
	nameToken tokenKind = iota
	stringToken
	markToken
)

type token struct {
	kind tokenKind
	text string
}

func (t token) is(marks string) bool { return t.kind == markToken && strings.Contains(marks, t.text) }

// lexed is an inline program, less its comments.
type lexed struct {
	language
	tokens   []token
	commands []string // in backticks
}

func lex(code string, lang language) *lexed {
	p := &lexed{language: lang}
	for code != "" {
		n := 1
		switch b := code[0]; {
		case b == ' ' || b == '\t' || b == '\r':
		case strings.HasPrefix(code, lang.comment):
			n = lengthUntil(code, "\n")
		case b == '"' || b == '\'' || b == '`':
			var text string
			text, n = readString(code)
			if b == '`' && lang.backticks {
				p.commands = append(p.commands, text)
			}
			if last := len(p.tokens) - 1; last >= 0 && p.tokens[last].kind == nameToken && oneOf(p.tokens[last].text, "f r b") {
				p.tokens = p.tokens[:last] // Python's f"…"
			}
			p.tokens = append(p.tokens, token{stringToken, text})
		case isNameByte(b):
			n = nameLength(code)
			p.tokens = append(p.tokens, token{nameToken, code[:n]})
		default:
			p.tokens = append(p.tokens, token{markToken, code[:1]})
		}
		code = code[n:]
	}
	return p
}

// readString returns the text of the string literal that starts code, and its length there.
func readString(code string) (text string, n int) {
	quote := code[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(code, triple) {
		quote = triple
	}
	var b strings.Builder
	for n = len(quote); n < len(code); n++ {
		switch {
		case strings.HasPrefix(code[n:], quote):
			return b.String(), n + len(quote)
		case code[n] == '\n' && oneOf(quote, `' "`):
			return "", n // no string after all: perhaps a quote in a regular expression
		case code[n] == '\\' && n+1 < len(code):
			n++
			if code[n] == 'n' {
				b.WriteByte('\n')
				continue
			}
		}
		b.WriteByte(code[n])
	}
	return b.String(), n
}
