package harness

import (
	"os"
	"path/filepath"
	"strings"
)

// Recorder installs a stand-in for a program, such as kubectl, that only notes its
// arguments. The function returns those of each run so far.
func (s *Sandbox) Recorder(program string) (runs func() []string) {
	s.t.Helper()
	dir := filepath.Join(s.Root, unique("recorder"))
	log := filepath.Join(dir, "log")
	s.Write(log, "")
	s.Write(filepath.Join(dir, program), "#!/bin/sh\necho \"$*\" >>"+Quote(log)+"\n")
	s.Check(os.Chmod(filepath.Join(dir, program), 0o700))
	s.Setenv("PATH", dir+":"+s.Getenv("PATH"))
	return func() []string { return strings.FieldsFunc(s.Read(log), func(r rune) bool { return r == '\n' }) }
}
