// Package modeltest is a scripted CONDUCTOR_DECOMPOSE_COMMAND, for tests.
//
// A call is named by its role and attempt, as "composer.2". Its reply is the one
// under that name, else the one under its role; with neither, the program fails.
package modeltest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conduit/board/model"
	"conduit/store"
)

// Pass is the verdict of a checker that is content.
const Pass = `{"verdict":"PASS"}`

const program = `role=$CONDUCTOR_DECOMPOSE_ROLE call=$CONDUCTOR_DECOMPOSE_ROLE.$CONDUCTOR_DECOMPOSE_ATTEMPT
cat >"$dir/$call.prompt"
echo "$call" >>"$dir/calls"
if [ -f "$dir/$role.sh" ]; then . "$dir/$role.sh"; fi
if [ -f "$dir/$call" ]; then exec cat "$dir/$call"; fi
exec cat "$dir/$role"`

// Replies maps a role, or a call, to what is said.
type Replies map[string]string

// Script is the program, and the Model that runs it.
type Script struct {
	model.Model
	// Command is the value for CONDUCTOR_DECOMPOSE_COMMAND.
	Command string

	tb  testing.TB
	dir string
}

// New returns a script that lasts as long as the test.
func New(tb testing.TB, replies Replies) *Script {
	tb.Helper()
	s := &Script{tb: tb, dir: tb.TempDir()}
	s.Command = "dir='" + s.dir + "'\n" + program
	for name, text := range replies {
		s.Set(name, text)
	}
	var err error
	s.Model, err = model.Choose(store.Paths{}, []string{"PATH=/usr/bin:/bin", "CONDUCTOR_DECOMPOSE_COMMAND=" + s.Command})
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

// Set changes a reply.
func (s *Script) Set(name, text string) {
	s.tb.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), store.FileMode); err != nil {
		s.tb.Fatal(err)
	}
}

// Before runs shell code before each of a role's replies. $PPID is the asker.
func (s *Script) Before(role, code string) { s.Set(role+".sh", code) }

// WantCalls checks the calls made since it was last called, parted by spaces.
func (s *Script) WantCalls(want string) {
	s.tb.Helper()
	if got := strings.Join(strings.Fields(s.read("calls")), " "); got != want {
		s.tb.Errorf("the calls were %q, want %q", got, want)
	}
	s.Set("calls", "")
}

// WantPrompt checks that a call's latest prompt had each of the parts.
func (s *Script) WantPrompt(call string, parts ...string) {
	s.tb.Helper()
	for _, part := range parts {
		if prompt := s.Prompt(call); !strings.Contains(prompt, part) {
			s.tb.Errorf("the prompt of %s lacks %q:\n%s", call, part, prompt)
		}
	}
}

// Prompt returns a call's latest prompt, which is empty if it was not made.
func (s *Script) Prompt(call string) string { return s.read(call + ".prompt") }

func (s *Script) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(text)
}
