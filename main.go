// Conduit is a terminal multiplexer for coding agents. It holds an agent before
// it does something expensive to undo, and interrupts only for a decision.
//
// The packages of this module are its internals, and are not offered as a library.
package main

import (
	"os"

	"conduit/cli"
)

func main() { os.Exit(cli.Main()) }
