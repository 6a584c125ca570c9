package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// StandIn is a fake screen-guarded agent that the test controls. Its terminal is raw and
// does not echo. It records each byte typed at it, and does only what the test tells it
// to.
type StandIn struct {
	Name string

	s        *Sandbox
	input    string
	commands *os.File
}

// StandIn starts a stand-in, with any more flags for `conduit new`.
func (s *Sandbox) StandIn(name string, flags ...string) *StandIn {
	s.t.Helper()
	a := &StandIn{Name: name, s: s, input: filepath.Join(s.Root, unique("input"))}
	commands := filepath.Join(s.Root, unique("orders"))
	a.commands = s.pipe(commands)
	s.t.Cleanup(func() {
		if s.t.Failed() {
			s.t.Logf("%s received %.2000q", name, a.Received())
		}
	})
	s.Exec(name, fmt.Sprintf("stty raw -echo opost\nsh <>%s &\nexec cat >>%s\n", Quote(commands), Quote(a.input)), flags...)
	s.Until(name+" has started", func() bool { return s.Exists(a.input) })
	return a
}

// Do has the stand-in run a shell command in its pane, after those it was given
// before. It does not wait.
func (a *StandIn) Do(command string) {
	a.s.t.Helper()
	_, err := fmt.Fprintf(a.commands, "{ %s\n} </dev/null\n", command)
	a.s.Check(err)
}

// Run has the stand-in run a shell command, and waits for its result.
func (a *StandIn) Run(command string) Result {
	a.s.t.Helper()
	file := filepath.Join(a.s.Root, unique("result"))
	a.Do(fmt.Sprintf("(%s) >%[2]s.out 2>%[2]s.err; echo $? >%[2]s", command, Quote(file)))
	code := a.s.waitNumber(file)
	return Result{Stdout: a.s.Read(file + ".out"), Stderr: a.s.Read(file + ".err"), Code: code}
}

// Print has the stand-in write text to its terminal. It does not wait.
func (a *StandIn) Print(text string) {
	a.s.t.Helper()
	file := filepath.Join(a.s.Root, unique("output"))
	a.s.Write(file, text)
	a.Do("cat " + Quote(file))
}

// Show prints text and then a marker line, and waits until Conduit has taken in
// both, along with any modes that the text sets.
func (a *StandIn) Show(text string) {
	a.s.t.Helper()
	marker := unique("shown ") + "."
	a.Print(text + marker + "\n")
	a.s.WaitScreen(a.Name, marker)
}

// Received returns every byte typed at the stand-in so far.
func (a *StandIn) Received() string { return a.s.Read(a.input) }

// WaitReceived waits until those bytes include all the texts, and returns them.
func (a *StandIn) WaitReceived(texts ...string) string {
	a.s.t.Helper()
	a.s.Until(fmt.Sprintf("%s has received %.200q", a.Name, texts), func() bool { return ContainsAll(a.Received(), texts...) })
	return a.Received()
}

// Quote makes text one word for a shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
