// Package editor runs the person's text editor.
package editor

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
)

func name() string { return cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi") }

// Command runs the editor through the shell, as git does, so that it may have arguments.
// The trap keeps that shell waiting through a Ctrl+C that the editor survives.
func Command(args ...string) *exec.Cmd {
	return exec.Command("/bin/sh", append([]string{"-c", "trap : INT QUIT; " + name() + ` "$@"`, "sh"}, args...)...)
}

// Explain words the failure of a Command. It keeps nil.
func Explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the editor, %s, failed (%w); check $VISUAL and $EDITOR", name(), err)
}
