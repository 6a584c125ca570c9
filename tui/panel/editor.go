package panel

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// Edit opens the person's editor on a file of this machine, at a line unless that is 0.
// It runs through the shell, as in git, so that it may have arguments.
func Edit(host Host, file string, line int, then func(error) tea.Cmd) tea.Cmd {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	// The trap keeps the shell waiting through a Ctrl+C that the editor survives.
	args := append([]string{"-c", "trap : INT QUIT; " + editor + ` "$@"`, "sh"}, editorArguments(editor, file, line)...)
	return host.ExecProcess(exec.Command("/bin/sh", args...), func(err error) tea.Cmd {
		if err != nil {
			err = fmt.Errorf("the editor, %s, failed (%w); check $VISUAL and $EDITOR", editor, err)
		}
		return then(err)
	})
}

// editorArguments names a line as vi, Emacs and nano take it, unless the editor is known to differ.
func editorArguments(editor, file string, line int) []string {
	if line == 0 {
		return []string{file}
	}
	// Any word may be the program, whose path may have spaces.
	for word := range strings.FieldsSeq(editor) {
		switch filepath.Base(strings.Trim(word, `"'`)) {
		case "code", "code-insiders", "codium", "cursor", "windsurf":
			return []string{"--goto", fmt.Sprintf("%s:%d", file, line)}
		case "subl", "zed", "hx", "helix":
			return []string{fmt.Sprintf("%s:%d", file, line)}
		case "idea", "goland", "pycharm", "webstorm", "kate", "mate":
			return []string{"--line", fmt.Sprint(line), file}
		}
	}
	return []string{fmt.Sprint("+", line), file}
}
