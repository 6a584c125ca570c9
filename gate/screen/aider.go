package screen

import (
	"regexp"
	"strings"
	"sync"
)

// aiderChoices is the end of aider's question, without its spaces.
var aiderChoices = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\(Y\)es/\(N\)o(?:/\(\w\)[a-z']+)*\[(?:Yes|No)\]:$`)
})

// aiderRows is how many rows the choices can touch in a narrow pane.
const aiderRows = 4

// findAiderQuestion reads a question of an aider that has no hook. aider breaks its lines
// itself, and prints a block of commands with its blank lines. So the text is all that
// follows the model's reply, and that is the command only if it is a single row.
func findAiderQuestion(lines []string) (Prompt, bool) {
	if !strings.HasSuffix(lines[len(lines)-1], ":") {
		return Prompt{}, false
	}
	end := strings.Join(lines[max(0, len(lines)-aiderRows):], "")
	if !aiderChoices().MatchString(strings.ReplaceAll(end, " ", "")) {
		return Prompt{}, false
	}
	afterReply := lastIndex(lines, func(line string) bool { return strings.HasPrefix(line, "Tokens: ") }) + 1
	lines = lines[afterReply:]
	p := Prompt{Rule: "prompt.aider", Text: join(lines), Yes: keys(nil, "y"), No: keys(nil, "n")}
	question := lastIndex(lines, func(line string) bool { return strings.HasPrefix(line, "Run shell command?") })
	if above := join(lines[:max(0, question)]); !strings.Contains(above, "\n") {
		p.Command = above
	}
	return p, true
}
