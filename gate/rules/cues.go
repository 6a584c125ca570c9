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
	"git checkout|restore",
}

// alsoWords are programs whose commands read like prose or a log: "render delete button".
const alsoWords = "render copilot atlas neon stack migrate console hub tea init kind modal sam soda k tf cf np wipe payload sl"

// trigger is a word at which a risky command may start.
type trigger struct {
	cues     []cue
	initials [256]bool // the bytes that its cues may start with
	alone    bool      // it needs no cue
	alsoWord bool      // see alsoWords
	sql      bool
}

// cueTable finds, without allocating, where in a line a risky command may start.
type cueTable struct {
	triggers map[string]*trigger
	maybe    [1 << 16]bool // by sketch: false if no trigger is spelled like that
}

// sketch is a hash cheap enough to take of every word in a flood.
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
	for verb := range strings.FieldsSeq(sqlVerbs + " " + strings.ToUpper(sqlVerbs)) {
		t.trigger(verb).sql = true
	}
	return t
})

func (t *cueTable) trigger(program string) *trigger {
	word := program[:lengthUntil(program, ".")] // manage.py
	if t.triggers[word] == nil {
		t.triggers[word] = &trigger{alsoWord: oneOf(program, alsoWords)}
		t.maybe[sketch(word)] = true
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

// inWord is the bytes that a program's name is made of.
var inWord = func() (set [256]bool) {
	for b := range set {
		set[b] = isAlnum(byte(b)) || strings.IndexByte("-_", byte(b)) >= 0
	}
	return set
}()

// Suspect reports whether [JudgeLine] could find anything in a line. It neither
// allocates nor keeps the line, and is meant for every line of a flood.
func Suspect(line string) bool {
	return cues().next(line, 0) >= 0
}

// next returns the offset of the first word from there on that may start a risky command, or -1.
func (t *cueTable) next(line string, from int) int {
	for i := from; i < len(line); i++ {
		start := i
		for i < len(line) && inWord[line[i]] {
			i++
		}
		if i == start {
			continue
		}
		if word := line[start:i]; t.maybe[sketch(word)] {
			if tr := t.triggers[word]; tr != nil && tr.fires(line[:start], word, line[i:min(len(line), i+maxTextCommand)]) {
				return start
			}
		}
	}
	return -1
}

// fires reports whether the word is used as a program, with one of its cues after it.
func (tr *trigger) fires(before, word, rest string) bool {
	if tr.sql {
		return startsSQL(before, word, rest)
	}
	if len(rest) > 1 && rest[0] == '.' && isLetter(rest[1]) && (word == "mkfs" || strings.HasPrefix(rest, ".py ") || strings.HasPrefix(rest, ".sh ")) {
		rest = rest[1+nameLength(rest[1:]):]
	}
	if rest != "" && strings.IndexByte(" \t@`'\");", rest[0]) < 0 || tr.alsoWord && !isIntroduced(before) {
		return false
	}
	if tr.alone && standsAsCommand(before, rest) {
		return true
	}
	for i := 1; i < len(rest) && tr.cues != nil; i++ {
		if !tr.initials[rest[i]] && !tr.initials['*'] || inWord[rest[i-1]] {
			continue
		}
		start := i
		for i < len(rest) && (inWord[rest[i]] || strings.IndexByte(":./=+", rest[i]) >= 0) {
			i++
		}
		if arg := strings.TrimRight(rest[start:i], ".:"); arg != "" && slices.ContainsFunc(tr.cues, func(c cue) bool { return isCue(c, arg) }) {
			return true
		}
	}
	return false
}

func isCue(c cue, arg string) bool {
	switch {
	case c[0] != arg[0] && c[0] != '*':
		return false
	case isFlag(c):
		return isFlag(arg) && argv{tool: "git"}.spells(arg, c) // git, as it takes abbreviations
	}
	return matchWord(c, arg)
}
