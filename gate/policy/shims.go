package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"conduit/gate/rules"
)

// Hints is rules.Hints, with the programs that the person's hold and deny rules name.
func (p *Policy) Hints() map[string][]rules.Hint {
	hints := rules.Hints()
	for _, r := range slices.Concat(p.deny, p.hold) {
		if r.pattern != nil {
			for _, program := range programsIn(r.subject) {
				hints[program] = append(hints[program], rules.Hint{})
			}
			continue
		}
		var hint rules.Hint
		for _, word := range r.words[1:] {
			if isOperand(word) && !strings.ContainsAny(word, "*[]") {
				hint = append(hint, []string{" " + word + " "})
			}
		}
		program := path.Base(r.words[0])
		hints[program] = append(hints[program], hint)
	}
	return hints
}

// programsIn returns the words that a pattern may start with, as in ^(psql|mysql) .*prod.
func programsIn(pattern string) (programs []string) {
	pattern = strings.NewReplacer(`\s`, " ", `\b`, "", "(?i)", "", "(?:", "(", ".*", " ").Replace(pattern)
	// A word counts at the start of each alternative that is not inside the arguments.
	depth, atStart := 0, true
	for _, token := range regexp.MustCompile(`[\w-]+|.`).FindAllString(pattern, -1) {
		switch {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case token == "|":
			atStart = atStart || depth == 0
		case token == " ":
			atStart = atStart && (len(programs) == 0 || depth > 0)
		case atStart && len(token) > 1:
			programs = append(programs, token)
		}
	}
	return programs
}
