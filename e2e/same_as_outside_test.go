package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

const program = `// 日本語 and é stay in their columns.
int main(void) {
	printf("%d\n", 42);
}
`

func TestTerminalVimLooksAndTypesAsInPlainTmux(t *testing.T) {
	s := harness.New(t)
	s.Needs("vim")
	s.Write("main.c", strings.Repeat(program, 40))
	s.Write("vimrc", "set nocompatible noswapfile number background=dark laststatus=2 shortmess+=F ttimeout ttimeoutlen=20\nsyntax on\n")
	vim := s.Mirror("exec", "vim", "-u", "vimrc", "-i", "NONE", "main.c")
	vim.Agree("日本語", "main.c")
	vim.Keys("Down", "Down", "End", "a", " // ünï 漢字", "BSpace")
	vim.Agree("ünï 漢", "INSERT")
	vim.Paste("\nint pasted;\n\tint indented;")
	vim.Agree("int indented;")
	vim.Press("Escape")
	vim.Keys("C-d", "C-e", "C-e", "C-y", ":vsplit", "Enter", "V", "j")
	vim.Agree("VISUAL LINE")
}

func TestTerminalLessLooksAndTypesAsInPlainTmux(t *testing.T) {
	s := harness.New(t)
	s.Needs("less")
	var log strings.Builder
	for i := range 300 {
		fmt.Fprintf(&log, "\x1b[38;5;%dmentry %d.\x1b[m \x1b[1;4m日本\x1b[m %s\n", i%256, i, strings.Repeat("wide ", i%30))
	}
	s.Write("log", log.String())
	less := s.Mirror("exec", "less", "-R", "log")
	less.Agree("entry 0.")
	less.Keys("/entry 150", "Enter")
	less.Agree("entry 150.")
	less.Keys("Up", "Up", "Up")
	less.Agree("entry 149.")
	less.Keys("G")
	less.Agree("(END)")
}

func TestTerminalTopLooksAndTypesAsInPlainTmux(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	s.Needs("top")
	sleeper := s.Command("sleep", "600")
	ended := s.Start(sleeper)
	defer ended()
	defer harness.Process(sleeper.Process.Pid).Kill()

	top := s.Mirror("exec", "top", "-d", "600", "-p", strconv.Itoa(sleeper.Process.Pid))
	const summaryRows = 5 // they differ from one moment to the next
	top.AgreeFrom(summaryRows, "COMMAND", "sleep")
	top.Press("z")
	top.AgreeFrom(summaryRows, "COMMAND", "sleep")
	top.Keys("h")
	top.Agree("Help for Interactive Commands")
}
