package rules

import (
	"slices"
	"strings"
)

// inWord is 0xff for the bytes that a program's name is made of, and 0 for the rest.
var inWord = func() (mask [256]byte) {
	for b := range mask {
		if isAlnum(byte(b)) || b == '-' || b == '_' {
			mask[b] = 0xff
		}
	}
	return mask
}()

// window is the last four bytes of a line, with zeros for what is not in a word.
type window uint32

const windowSlots = 1 << 15

func (w window) push(b byte) window { return w<<8 | window(b&inWord[b]) }
func (w window) slot() window       { return w * 0x9e3779b1 >> 17 }

// maxCueDistance is how far after its program a cue is looked for, in bytes.
const maxCueDistance = 512

// Suspect reports whether [JudgeLine] could find anything in a line. It neither
// allocates nor keeps the line, and is meant for every line of a flood.
func Suspect(line string) bool {
	return cues().next(line, 0) >= 0
}

// next returns the offset of the first word from there on that may start a risky command, or -1.
func (t *cueTable) next(line string, from int) int {
	for i := from; i < len(line); {
		start := i + t.opening(line[i:])
		for i = start; i < len(line) && inWord[line[i]] != 0; {
			i++
		}
		if i == start {
			i++
			continue
		}
		word := line[start:i]
		if !t.spelled[sketch(word)] {
			continue
		}
		if tr := t.triggers[word]; tr != nil && tr.fires(line[:start], word, line[i:min(len(line), i+maxCueDistance)]) {
			return start
		}
	}
	return -1
}

// opening returns where the first word that begins like a trigger may start.
// It does not split words, as that costs a mispredicted branch for each.
func (t *cueTable) opening(line string) int {
	var w window
	for i := range len(line) {
		w = w.push(line[i])
		if t.opens[w.slot()] && w>>24 == 0 && i >= 2 {
			return i - 2
		}
	}
	return len(line)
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
	if tr.alone && standsAsCommand(before, rest) || tr.globs && strings.Contains(rest, "*") {
		return true
	}
	for i := 1; i < len(rest) && tr.cues != nil; i++ {
		if !tr.initials[rest[i]] && !tr.initials['*'] || inWord[rest[i-1]] != 0 {
			continue
		}
		start := i
		for i < len(rest) && (inWord[rest[i]] != 0 || strings.IndexByte(":./=+", rest[i]) >= 0) {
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
