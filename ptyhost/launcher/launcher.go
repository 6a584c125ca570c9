// Package launcher is the first step of a pane's first process: it becomes a
// subreaper, which Go cannot arrange between fork and exec, and then the program.
//
// It does so as it is initialised, and imports almost nothing, so that a pane's
// start does not wait for the rest of the binary to initialise.
package launcher

import (
	"os"
	"syscall"
)

// Command is the hidden first argument that has the binary become the rest.
const Command = "launch"

func init() {
	if len(os.Args) < 3 || os.Args[1] != Command {
		return
	}
	err := BecomeSubreaper()
	if err == nil {
		err = syscall.Exec(os.Args[2], os.Args[2:], os.Environ())
	}
	_, _ = os.Stderr.WriteString("conduit: run " + os.Args[2] + ": " + err.Error() + "\n")
	os.Exit(126) // as a shell would
}
