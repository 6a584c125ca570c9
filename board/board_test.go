package board

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const pair = `{"conductor": "3.0.0", "name": "pair", "description": "Two cards.", "max_attempts": 2, "steps": [
	{"title": "First", "instruction": "Begin.", "requires": []},
	{"title": "Second", "instruction": "End.", "requires": [0]}]}`

// fixture is a root with a fresh run.
type fixture struct {
	*testing.T
	Root
}

func begin(t *testing.T, workflow string) fixture {
	t.Helper()
	f := fixture{t, RootAt(filepath.Join(t.TempDir(), Home))}
	f.write(workflowFile, workflow)
	_, err := f.StartRun("", "")
	f.check(err)
	return f
}

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) write(name, text string) {
	f.Helper()
	f.check(os.MkdirAll(filepath.Dir(f.Path(name)), 0o755))
	f.check(os.WriteFile(f.Path(name), []byte(text), 0o644))
}

func (f fixture) read(name string) string {
	text, _ := os.ReadFile(f.Path(name))
	return string(text)
}

func (f fixture) status() *Status {
	f.Helper()
	s, err := f.ReadStatus()
	f.check(err)
	return s
}

func (f fixture) do(changes ...func(*Status) error) {
	f.Helper()
	for _, change := range changes {
		f.check(f.Change(change))
	}
}

// refuses requires an error with the cause, and an untouched status.
func (f fixture) refuses(cause string, change func(*Status) error) {
	f.Helper()
	before := f.read(statusFile)
	if err := f.Change(change); err == nil || !strings.Contains(err.Error(), cause) {
		f.Fatalf("got %v, want a refusal with %q", err, cause)
	}
	if f.read(statusFile) != before {
		f.Fatal("a refusal changed the status")
	}
}

func start(id ID) func(*Status) error { return func(s *Status) error { return s.Start(id, "") } }

func record(id ID, passed bool) func(*Status) error {
	return func(s *Status) error {
		_, err := s.Record(id, Verdict{Passed: passed, Evidence: "Because."})
		return err
	}
}

func complete(id ID) func(*Status) error {
	return func(s *Status) error {
		_, err := s.Complete(id)
		return err
	}
}
