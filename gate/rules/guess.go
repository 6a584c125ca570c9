package rules

import (
	"slices"
	"strings"
)

// takesData are programs and subcommands whose arguments are names or text, never a command.
const takesData = readers + " ag ack ugrep sed awk gawk mawk sort uniq tee less more bat tree fd fdfind " +
	"man info tldr whatis apropos whereis where hash alias unalias complete compgen command read unset local return " +
	"mkdir rmdir touch cp mv ln chmod chown tar zip unzip pgrep pkill killall pidof ps logger say notify-send " +
	"make gmake just task go pip pip3 apt apt-get dnf yum apk pacman brew code open " +
	"conduit claude codex gemini qwen opencode aider pi llm ollama " +
	"help explain search install add"

// maxWrapperGuesses is how many arguments of one unknown program are tried as the start of a command.
const maxWrapperGuesses = 4

// Tails returns what the call may run if its program is a wrapper that no table lists:
// its arguments from each word on, up to one that makes the rest data.
func (c Call) Tails() (tails [][]Word) {
	if len(c.Args) == 0 || isKnownProgram(toolName(c.Args[0].Value)) {
		return nil
	}
	for i := 1; i < len(c.Args); i++ {
		tails = append(tails, c.Args[i:])
		if oneOf(c.Args[i].Value, takesData) {
			break
		}
	}
	return tails
}

func isKnownProgram(tool string) bool {
	t := tables()
	return oneOf(tool, takesData) || oneOf(tool, shells+" eval trap source .") || t.forms[tool] != nil || t.wrappers[tool] != nil
}

// guessWrapped looks among the arguments of an unknown program for a command that a rule
// holds. The command must be written as separate words, or be the value of a flag such as --exec.
func (w *walker) guessWrapped(c *command, in Word) {
	if w.inText || w.guessed || isKnownProgram(c.tool) || c.isDryRun() {
		return
	}
	tails := c.Tails()
	guesses := 0
	for i, tail := range tails {
		var walk func()
		switch before := c.Args[i].Value; {
		case oneOf(before, "--exec --command --cmd --run") && strings.Contains(tail[0].Value, " "):
			walk = func() { w.script(tail[0].Value, in) }
		case startsCommand(tail, before == "--"):
			walk = func() { w.run(c.Text, tail, in) }
		default:
			continue
		}
		guesses++
		// What follows git or npm is that program's own, even if it passes.
		if guesses > maxWrapperGuesses || w.keepIfHeld(c, walk) || oneOf(tail[0].Value, "git npm pnpm yarn docker") {
			return
		}
	}
}

// startsCommand reports whether words start with a program that the rules know. One whose name
// alone would be held, or is an ordinary word, counts only after "--".
func startsCommand(words []Word, afterDashes bool) bool {
	tool := toolName(words[0].Value)
	if afterDashes || tool == "ssh" {
		return isKnownProgram(tool)
	}
	tr := keywords().triggers[tool]
	return len(words) > 1 && tr != nil && !tr.alone && !tr.ambiguous && !tr.sql
}

// keepIfHeld walks a guess at what c runs, and forgets it unless a rule holds part of it.
func (w *walker) keepIfHeld(c *command, walk func()) bool {
	before := *w
	w.subshell(func() {
		w.guessed = true
		w.via = append(slices.Clip(w.via), c.Args)
		walk()
	})
	if w.exceeded != nil || slices.ContainsFunc(w.commands[len(before.commands):], func(c *command) bool { return c.rule() != nil }) {
		return true
	}
	before.steps = w.steps
	*w = before
	return false
}
