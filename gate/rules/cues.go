package rules

import (
	"slices"
	"strings"
	"sync"
)

// A cue is a word that a risky command needs after its program: a flag, or a
// pattern for matchWord.
type cue = string

// extraCues are for what the forms do not spell out: the effects found in SQL,
// redirections and pipes, and the conditions that are code.
var extraCues = []string{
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

// alsoWords are programs whose commands read like prose or a log: "render delete button".
const alsoWords = "render copilot atlas neon stack migrate console hub tea init kind modal sam soda k tf cf np wipe payload sl"

// trigger is a word at which a risky command may start.
type trigger struct {
	cues     []cue
	initials [256]bool // the bytes that its cues may start with
	alone    bool      // it needs no cue
	alsoWord bool      // see alsoWords
	globs    bool      // a wildcard is a cue too
	sql      bool
}

// cueTable finds, without allocating, where in a line a risky command may start.
type cueTable struct {
	triggers map[string]*trigger
	opens    [windowSlots]bool // by window: false if no trigger begins like that
	spelled  [1 << 16]bool     // by sketch: false if no trigger is spelled like that
}

// sketch is a hash much cheaper than a map's.
func sketch(word string) uint16 {
	n := len(word)
	return uint16(word[0])<<9 ^ uint16(word[n/2])*181 ^ uint16(word[n-1])<<4 ^ uint16(n)*7919
}

var cues = sync.OnceValue(func() *cueTable {
	t := &cueTable{triggers: map[string]*trigger{}}
	for program, forms := range tables().forms {
		for _, f := range forms {
			if words := f.cues(); words != nil || !oneOf(program, "rm grm unlink curl http xh crontab") {
				t.trigger(program).add(words)
			}
		}
	}
	for _, text := range extraCues {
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

func (t *cueTable) trigger(program string) *trigger {
	word := program[:lengthUntil(program, ".")] // manage.py
	if t.triggers[word] == nil {
		t.triggers[word] = &trigger{alsoWord: oneOf(program, alsoWords)}
		t.spelled[sketch(word)] = true
		padded := word + "  "
		t.opens[window(0).push(padded[0]).push(padded[1]).push(padded[2]).slot()] = true
	}
	return t.triggers[word]
}

func (tr *trigger) add(cues []cue) {
	tr.alone = tr.alone || cues == nil
	for _, c := range cues {
		if !slices.Contains(tr.cues, c) {
			tr.cues = append(tr.cues, c)
		}
		tr.initials[c[0]] = true
	}
}

// cues returns words of which a command of this form must have one, or nil.
func (f *form) cues() []cue {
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
