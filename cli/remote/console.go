package remote

import (
	"os"

	"golang.org/x/term"
)

// console is the terminal on which a transport may ask for a password.
type console struct {
	file   *os.File
	fd     int
	before *term.State
}

// openConsole returns nil if this process has no terminal.
func openConsole() *console {
	file, err := os.Open("/dev/tty")
	if err != nil {
		return nil
	}
	c := &console{file: file, fd: int(file.Fd())}
	c.before, err = term.GetState(c.fd)
	if err != nil {
		_ = file.Close()
		return nil
	}
	return c
}

// changed reports whether something has the terminal in a mode of its own, as a
// password prompt does.
func (c *console) changed() bool {
	now, err := term.GetState(c.fd)
	return err == nil && *now != *c.before
}

// restore undoes a prompt that was cut short with the echo off.
func (c *console) restore() {
	if c.changed() {
		_ = term.Restore(c.fd, c.before) // the failure to connect is what gets reported
	}
}
