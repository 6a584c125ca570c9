// Package editor runs the person's text editor.
package editor

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func name() string { return cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi") }

// Command opens a file, at a line unless that is 0. It runs through the shell, as in git,
// so that the editor may have arguments.
// The trap keeps that shell waiting through a Ctrl+C that the editor survives.
func Command(file string, line int) *exec.Cmd {
	return exec.Command("/bin/sh", append([]string{"-c", "trap : INT QUIT; " + name() + ` "$@"`, "sh"}, arguments(name(), file, line)...)...)
}

// Explain words the failure of a Command. It keeps nil.
func Explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the editor, %s, failed (%w); check $VISUAL and $EDITOR", name(), err)
}

// arguments names a line as vi, Emacs and nano take it, unless the editor is known to differ.
func arguments(editor, file string, line int) []string {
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
