package screen

import (
	"slices"
	"strings"
)

// findCommand returns the command that a dialog asks about, and the line where its subject starts.
func findCommand(lines []string, title int) (from int, command string) {
	if strings.Contains(lines[title], copilotRunTitle) {
		return copilotCommand(lines, title)
	}
	for i, line := range slices.Backward(lines) {
		line = strings.TrimSpace(line)
		switch {
		case i > title && strings.HasPrefix(line, "$ ") && !slices.ContainsFunc(lines[title:i], isShellLine): // Codex, OpenCode
			return title, strings.TrimPrefix(join(lines[i:]), "$ ")
		case i < title && strings.HasPrefix(line, "Bash command"): // Claude Code
			return i, claudeCommand(lines[i+1 : title])
		case i < title && strings.HasPrefix(line, "? Shell "): // Gemini CLI
			if body := join(lines[i+1 : title]); body != "" {
				return i, body
			}
			return i, strings.TrimSpace(strings.TrimPrefix(line, "? Shell "))
		}
	}
	return title, ""
}

func isShellLine(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "$ ") }

// claudeCommand separates the command from its description. Only newer versions of
// Claude Code draw a fence around it.
func claudeCommand(lines []string) string {
	if start := slices.Index(lines, fence); start >= 0 {
		if n := slices.Index(lines[start+1:], fence); n >= 0 {
			return join(lines[start+1 : start+1+n])
		}
	}
	body := strings.Split(join(lines), "\n")
	if end := slices.IndexFunc(body, func(line string) bool { return strings.HasPrefix(line, "Runs in ") }); end >= 0 {
		body = body[:end]
	}
	if len(body) > 1 && patterns().sentence.MatchString(body[0]) {
		body = body[1:]
	} else if last := len(body) - 1; last > 0 && patterns().sentence.MatchString(body[last]) {
		body = body[:last] // older versions describe it afterwards
	}
	return strings.Join(body, "\n")
}
