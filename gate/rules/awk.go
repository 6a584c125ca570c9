package rules

import (
	"slices"
	"strings"
)

const awks = "awk gawk mawk nawk"

// awk walks the commands that an awk program runs: with system, by printing into a
// shell, and by reading with getline.
func (w *walker) awk(c *command) {
	options, rest := readOptions(c.args, "-F -v -f -i -e --source")
	var program Word
	if len(rest) > 0 {
		program = rest[0]
	}
	for _, opt := range options {
		if opt.name == "-f" {
			program = w.read(opt.value, Word{})
		} else if oneOf(opt.name, "-e --source") {
			program = opt.value
		}
	}
	if !w.spend(len(program.Value) / bytesPerStep) {
		return
	}
	tokens := lex(program.Value, language{comment: "#"}).tokens
	for i, t := range tokens {
		after := tokens[i+1:]
		var code []token
		switch {
		case len(after) < 2:
		case t == token{nameToken, "system"} && after[0].is("("):
			code = enclosed(after[1:], "")
		case t.kind == stringToken && after[0].is("|") && after[1].text == "getline":
			code = tokens[i : i+1]
		case t.kind == nameToken && oneOf(t.text, "print printf"):
			printed := enclosed(after, "|;\n")
			pipe := after[len(printed):]
			if len(pipe) > 1 && pipe[0].is("|") && oneOf(baseName(pipe[1].text), shells) {
				code = printed
			}
		}
		if len(code) > 0 {
			w.subshell(func() {
				w.via = append(slices.Clip(w.via), c.Args)
				w.script(concatenation(code), Word{})
			})
		}
	}
}

// concatenation returns the text of an awk expression, with an unknown value for each variable.
func concatenation(expr []token) (text string) {
	for _, t := range expr {
		switch {
		case t.kind == stringToken:
			text += strings.ReplaceAll(t.text, "%s", "${_}")
		case t.kind == nameToken && t.text != "sprintf":
			text += "${_}"
		case t.is(","):
			text += " "
		}
	}
	return text
}
