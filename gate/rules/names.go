package rules

import "strings"

func baseName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// toolName reduces the ways to spell a program to the one that the tables use.
func toolName(program string) string {
	name := baseName(program)
	if at := strings.IndexByte(name, '@'); at > 0 {
		name = name[:at] // prisma@latest
	}
	name = strings.TrimSuffix(name, ".exe")
	switch {
	case strings.HasPrefix(name, "mkfs."), strings.HasPrefix(name, "newfs_"):
		return "mkfs"
	case strings.HasPrefix(name, "typeorm-"):
		return "typeorm"
	case strings.HasPrefix(name, "python"), strings.HasPrefix(name, "php"):
		return strings.TrimRight(name, "0123456789.")
	}
	return name
}

// oneOf reports whether word is in a list separated by spaces.
func oneOf(word, list string) bool {
	for rest := list; word != ""; {
		i := strings.Index(rest, word)
		if i < 0 {
			break
		}
		start := len(list) - len(rest) + i
		rest = rest[i+len(word):]
		if (start == 0 || list[start-1] == ' ') && (rest == "" || rest[0] == ' ') {
			return !strings.Contains(word, " ")
		}
	}
	return false
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isAlnum(b byte) bool  { return isLetter(b) || '0' <= b && b <= '9' }

func isNameByte(b byte) bool { return isAlnum(b) || b == '_' || b == '$' || b >= 0x80 }

func nameLength(s string) int {
	n := 0
	for n < len(s) && isNameByte(s[n]) {
		n++
	}
	return n
}

// lengthUntil returns the length of s before sep, or all of it.
func lengthUntil(s, sep string) int {
	before, _, _ := strings.Cut(s, sep)
	return len(before)
}
