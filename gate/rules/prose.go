package rules

import "strings"

// looksLikeCommand distinguishes a command from prose that uses a program's name
// ("reboot required"). A command is followed by a flag or a path, or preceded by an
// introduction such as "$".
func looksLikeCommand(before, rest string) bool {
	next := strings.TrimLeft(rest, " ")
	next = next[:lengthUntil(next, " ")]
	if len(next) > 1 && next[0] == '-' && next != "->" && next != "--" || strings.Contains(next, "/") && isPathLike(next) || next == "now" && before == "" {
		return true
	}
	return endsInCommandIntro(before) && !strings.HasPrefix(rest, "`") // a lone `shutdown` is likelier a name
}

func isPathLike(s string) bool { return strings.IndexByte("/.~", s[0]) >= 0 }

// endsInCommandIntro reports whether before announces a command.
func endsInCommandIntro(before string) bool {
	before = strings.TrimRight(before, " ")
	if before == "" || strings.IndexByte("$`ox&(l:n", before[len(before)-1]) < 0 {
		return false // the usual case, in a flood
	}
	for _, intro := range [...]string{"$", "`", "sudo", "npx", "&&", "Bash(", "Shell", "unning:", "un:", "xecuting:", "ommand:", "Ran"} {
		if strings.HasSuffix(before, intro) {
			return true
		}
	}
	return false
}

const sqlVerbs = "drop truncate delete update alter"

// startsSQL distinguishes a statement from prose ("truncate the string"): its keywords
// are in capitals, or it ends where a statement would.
func startsSQL(before, word, rest string) bool {
	if !strings.HasPrefix(rest, " ") {
		return false
	}
	capitals := word[1] < 'a'
	if !capitals && !strings.Contains(rest, ";") && !strings.HasPrefix(rest, " table ") && !strings.HasPrefix(rest, " database ") && !endsInCommandIntro(before) {
		return false
	}
	if capitals && len(rest) > 1 && rest[1] == '/' {
		return false // an HTTP request
	}
	var next [3]string
	tail := rest
	for i := range next {
		tail = strings.TrimLeft(tail, " ")
		next[i] = tail[:lengthUntil(tail, " ")]
		tail = tail[len(next[i]):]
	}
	is := strings.EqualFold
	closed := func(name string) bool {
		return strings.HasSuffix(name, ";") || name != "" && endsInCommandIntro(before)
	}
	switch {
	case is(word, "drop"):
		if capitals {
			return oneOf(strings.ToUpper(next[0]), sqlContainers)
		}
		return oneOf(next[0], "table database schema") && next[1] != "" && (closed(next[1]) || next[2] == "" || oneOf(next[2], "exists cascade cascade;"))
	case is(word, "truncate"):
		return capitals && next[0] != "ON" && !oneOf(next[0], proseWords) || !isFlag(next[0]) && closed(next[0]) || is(next[0], "table") && (next[2] == "" || closed(next[1]))
	case is(word, "delete"):
		return is(next[0], "from") && (capitals || closed(next[1]))
	case is(word, "update"):
		return is(next[1], "set") && strings.Contains(rest, "=") && (capitals || strings.Contains(rest, ";"))
	case is(word, "alter"):
		return is(next[0], "table")
	}
	return false
}

// sqlExtent returns the statement that starts text.
func sqlExtent(before, text string) string {
	stops := "│┃║"
	if open := strings.LastIndexAny(before, "\"'`"); open >= 0 && strings.Count(before, before[open:open+1])%2 == 1 {
		stops += before[open : open+1]
	}
	if end := strings.IndexAny(text, stops); end >= 0 {
		text = text[:end]
	}
	_, n := readStatement(text, false)
	return strings.TrimSpace(text[:n])
}
