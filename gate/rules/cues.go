package rules

import (
	"slices"
	"strings"
	"sync"
)

// cue is a word that a risky command needs after its program. It may be a
// pattern for matchWord, or a short flag within a cluster.
type cue = string

// anyCue stands for a program that is risky whatever follows it.
const anyCue = ""

// extraCues are for what the forms do not spell out: the effects found in SQL,
// redirections and pipes, and the conditions that are code.
var extraCues = []string{
	"curl|wget sh|bash|zsh|python*|perl|ruby|node|DELETE|-XDELETE",
	"sh|bash|zsh|eval|source curl|wget",
	"dd|dcfldd of=/dev/*",
	"rm|grm|unlink -r|-R|--r*",
	"find rm|unlink", "fd rm",
	"redis-cli|valkey-cli flush*|FLUSH*",
	"mongo|mongosh --eval",
	"psql|mysql|mariadb|sqlite3|duckdb drop|truncate|delete|update|DROP|TRUNCATE|DELETE|UPDATE",
	"python|node|ruby|perl -c|-e",
	"git checkout|restore",
}

// cueTable finds, without allocating, where in a line a risky command may start.
type cueTable struct {
	cues  map[string][]cue
	maybe [1 << 16]bool // by sketch: false if no program is spelled like that
}

const longestProgram = 32

// sketch is a hash cheap enough to take of every word in a flood.
func sketch(word string) uint16 {
	n := len(word)
	return uint16(word[0]|0x20)<<9 ^ uint16(word[n/2]|0x20)*181 ^ uint16(word[n-1]|0x20)<<4 ^ uint16(n)*7919
}

var cues = sync.OnceValue(func() *cueTable {
	t := &cueTable{cues: map[string][]cue{}}
	for program, forms := range tables().forms {
		for _, f := range forms {
			if words := f.cues(); words[0] != anyCue || !oneOf(program, "rm grm unlink curl http xh") {
				t.add(program, words)
			}
		}
	}
	for _, text := range extraCues {
		programs, words, _ := strings.Cut(text, " ")
		for program := range strings.SplitSeq(programs, "|") {
			t.add(program, strings.Split(words, "|"))
		}
	}
	for word := range strings.FieldsSeq(sqlVerbs + " python3") {
		t.maybe[sketch(word)] = true
	}
	return t
})

func (t *cueTable) add(program string, words []cue) {
	t.maybe[sketch(program)] = true
	for _, word := range words {
		if !slices.Contains(t.cues[program], word) {
			t.cues[program] = append(t.cues[program], word)
		}
	}
}

// cues returns words of which a command of this form must have one.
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
	return []cue{anyCue}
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
		end := i
		if len(line)-i >= 3 && line[i] == '.' && line[i+1] == 'p' && line[i+2] == 'y' {
			end += 3 // manage.py
		}
		if end-start <= longestProgram && t.maybe[sketch(line[start:end])] && t.starts(line, start, end) {
			return start
		}
	}
	return -1
}

// starts reports whether line[start:end] is a program with one of its cues after it.
func (t *cueTable) starts(line string, start, end int) bool {
	word, rest := line[start:end], line[end:min(len(line), end+maxTextCommand)]
	if startsSQL(line[:start], word, rest) {
		return true
	}
	wanted := t.cues[toolName(word)]
	if word == "mkfs" && strings.HasPrefix(rest, ".") {
		rest = rest[1+nameLength(rest[1:]):]
	}
	if wanted == nil || rest != "" && !strings.Contains(" \t@`'\");", rest[:1]) {
		return false
	}
	if slices.Contains(wanted, anyCue) && standsAsCommand(line[:start], rest) {
		return true
	}
	for rest != "" {
		n := 0
		for n < len(rest) && (inWord[rest[n]] || strings.IndexByte(":./=+", rest[n]) >= 0) {
			n++
		}
		if arg := strings.TrimRight(rest[:n], ".:"); arg != "" && slices.ContainsFunc(wanted, func(c cue) bool { return isCue(c, arg) }) {
			return true
		}
		rest = rest[min(n+1, len(rest)):]
	}
	return false
}

func isCue(c cue, arg string) bool {
	if isFlag(c) {
		return isFlag(arg) && argv{tool: "git"}.spells(arg, c)
	}
	return c != anyCue && (c[0] == arg[0] || c[0] == '*') && matchWord(c, arg)
}
