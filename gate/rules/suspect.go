package rules

import (
	"slices"
	"strings"
)

// inWord is a mask by byte: 0xff for the bytes that can be in a program's name, and 0
// for the rest.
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

// maxKeywordDistance is how far after its program a keyword is looked for, in bytes.
const maxKeywordDistance = 512

// Suspect reports whether [JudgeLine] could find anything in a line. It neither
// allocates nor keeps the line, and is meant for every line of a flood.
func Suspect(line string) bool {
	return keywords().next(line, 0) >= 0
}

// next returns the offset of the first word from there on that may start a risky command, or -1.
func (t *keywordTable) next(line string, from int) int {
	for i := from; i < len(line); {
		start := i + t.nextCandidate(line[i:])
		for i = start; i < len(line) && inWord[line[i]] != 0; {
			i++
		}
		if i == start {
			i++
			continue
		}
		word := line[start:i]
		if !t.knownHash[quickHash(word)] {
			continue
		}
		if tr := t.triggers[word]; tr != nil && tr.matches(line[:start], word, line[i:min(len(line), i+maxKeywordDistance)]) {
			return start
		}
	}
	return -1
}

// nextCandidate returns where the first word that begins like a trigger may start.
// It does not split words, as that costs a mispredicted branch for each.
func (t *keywordTable) nextCandidate(line string) int {
	var w window
	for i := range len(line) {
		w = w.push(line[i])
		if t.knownPrefix[w.slot()] && w>>24 == 0 && i >= 2 {
			return i - 2
		}
	}
	return len(line)
}

// matches reports whether the word is used as a program, with one of its keywords after it.
func (tr *trigger) matches(before, word, rest string) bool {
	if tr.sql {
		return startsSQL(before, word, rest)
	}
	if len(rest) > 1 && rest[0] == '.' && isLetter(rest[1]) && (word == "mkfs" || strings.HasPrefix(rest, ".py ") || strings.HasPrefix(rest, ".sh ")) {
		rest = rest[1+nameLength(rest[1:]):]
	}
	if rest != "" && strings.IndexByte(" \t@`'\");", rest[0]) < 0 || tr.ambiguous && !endsInCommandIntro(before) {
		return false
	}
	if tr.alone && looksLikeCommand(before, rest) || tr.globs && strings.Contains(rest, "*") {
		return true
	}
	for i := 1; i < len(rest) && tr.keywords != nil; i++ {
		if !tr.initials[rest[i]] && !tr.initials['*'] || inWord[rest[i-1]] != 0 {
			continue
		}
		start := i
		for i < len(rest) && (inWord[rest[i]] != 0 || strings.IndexByte(":./=+", rest[i]) >= 0) {
			i++
		}
		if arg := strings.TrimRight(rest[start:i], ".:"); arg != "" && slices.ContainsFunc(tr.keywords, func(c keyword) bool { return isKeyword(c, arg) }) {
			return true
		}
	}
	return false
}

func isKeyword(c keyword, arg string) bool {
	switch {
	case c[0] != arg[0] && c[0] != '*':
		return false
	case isFlag(c):
		return isFlag(arg) && argv{tool: "git"}.enablesFlag(arg, c) // git, as it takes abbreviations
	}
	return matchWord(c, arg)
}
