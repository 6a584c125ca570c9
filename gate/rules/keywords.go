package rules

import (
	"slices"
	"strings"
	"sync"
)

// A keyword is a word that must follow a program's name for the command to be risky: a
// flag, or a pattern for matchWord. The screen guard uses keywords to skip most lines.
type keyword = string

// extraKeywords are for what the forms do not spell out: the effects found in SQL,
// redirections and pipes, and the conditions that are code.
var extraKeywords = []string{
	"curl|wget sh|bash|zsh|python*|perl|ruby|node|DELETE|-XDELETE",
	"sh|bash|zsh|eval|source curl|wget",
	"dd|dcfldd of=/dev/*",
	"rm|grm|unlink -r|-R|--r*",
	"find rm|unlink", "fd rm",
	"redis-cli|valkey-cli flush*|FLUSH*|del|DEL",
	"mongo|mongosh --eval",
	"psql|mysql|mariadb|sqlite3|duckdb drop|truncate|delete|update|DROP|TRUNCATE|DELETE|UPDATE",
	"python|python3|node|ruby|perl -c|-e",
	"git checkout|restore|ls-files",
}

// ambiguousPrograms are programs whose names are also ordinary words, so that their
// commands read like prose or a log: "render delete button".
const ambiguousPrograms = "render copilot atlas neon stack migrate console hub tea init kind modal sam soda k tf cf np wipe payload sl"

// trigger is a word at which a risky command may start.
type trigger struct {
	keywords  []keyword
	initials  [256]bool // the bytes that its keywords may start with
	alone     bool      // it needs no keyword
	ambiguous bool      // see ambiguousPrograms
	globs     bool      // a wildcard is a keyword too
	sql       bool
}

// keywordTable finds, without allocating, where in a line a risky command may start.
type keywordTable struct {
	triggers    map[string]*trigger
	knownPrefix [windowSlots]bool // indexed by window.slot: false if no trigger starts with those three bytes
	knownHash   [1 << 16]bool     // indexed by quickHash: false if no trigger has that hash
}

// quickHash is a hash much cheaper than a map's.
func quickHash(word string) uint16 {
	n := len(word)
	return uint16(word[0])<<9 ^ uint16(word[n/2])*181 ^ uint16(word[n-1])<<4 ^ uint16(n)*7919
}

var keywords = sync.OnceValue(func() *keywordTable {
	t := &keywordTable{triggers: map[string]*trigger{}}
	for program, forms := range tables().forms {
		for _, f := range forms {
			if words := f.keywords(); words != nil || !oneOf(program, "rm grm unlink curl http xh crontab") {
				t.trigger(program).add(words)
			}
		}
	}
	for _, text := range extraKeywords {
		programs, words, _ := strings.Cut(text, " ")
		for program := range strings.SplitSeq(programs, "|") {
			t.trigger(program).add(strings.Split(words, "|"))
		}
	}
	t.trigger("rm").globs = true
	t.trigger("grm").globs = true
	for verb := range strings.FieldsSeq(sqlVerbs + " " + strings.ToUpper(sqlVerbs)) {
		t.trigger(verb).sql = true
	}
	return t
})

func (t *keywordTable) trigger(program string) *trigger {
	word := program[:lengthUntil(program, ".")] // manage.py
	if t.triggers[word] == nil {
		t.triggers[word] = &trigger{ambiguous: oneOf(program, ambiguousPrograms)}
		t.knownHash[quickHash(word)] = true
		padded := word + "  "
		t.knownPrefix[window(0).push(padded[0]).push(padded[1]).push(padded[2]).slot()] = true
	}
	return t.triggers[word]
}

func (tr *trigger) add(keywords []keyword) {
	tr.alone = tr.alone || keywords == nil
	for _, c := range keywords {
		if !slices.Contains(tr.keywords, c) {
			tr.keywords = append(tr.keywords, c)
		}
		tr.initials[c[0]] = true
	}
}

// keywords returns words of which a command of this form must have one, or nil.
func (f *form) keywords() []keyword {
	for _, s := range slices.Backward(f.steps) {
		if !slices.ContainsFunc(s.words, func(w string) bool { return oneOf(w, "* +* :* 0 /dev/null") }) && len(f.flags) == 0 {
			return s.words
		}
	}
	switch {
	case len(f.flags) > 0:
		return f.flags[0]
	case len(f.steps) > 0 && f.steps[0].words[0] != "*":
		return f.steps[0].words
	}
	return nil
}
