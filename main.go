// Conduit is a terminal multiplexer for coding agents. It holds an agent before
// it does something expensive to undo, and interrupts only for a decision.
//
// The packages of this module are its internals, and are not offered as a library.
package main

import (
	"os"

	"conduit/cli"
)

// Two small programs never reach main. Each runs in its package's init function and
// ends there, so that it does not wait for the rest of the binary to be initialised:
//   - agent/hook is the hook that an agent runs for each tool call, and what a shim asks;
//   - ptyhost/launcher makes a pane's process a subreaper, and then execs its program.
func main() { os.Exit(cli.Main()) }
