package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// releasedCommit is the release that every later one must upgrade from.
const releasedCommit = "c7ac04b81da86ac5fdbfcc76e8a31c5d6db57e51"

var errNoHistory = errors.New("this checkout's git history does not have the release " + releasedCommit)

// releasedBinary builds that release from git history, once for a test run.
var releasedBinary = sync.OnceValues(func() (string, error) {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	source := filepath.Join(scratch, "release")
	err = os.Mkdir(source, 0o755)
	if err != nil {
		return "", err
	}
	out, err := exec.Command("git", "-C", strings.TrimSpace(string(root)), "archive", "-o", source+".tar", releasedCommit).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %w\n%s", errNoHistory, err, out)
	}
	build := exec.Command("sh", "-c", "tar xf ../release.tar && go build -buildvcs=false -o conduit .")
	build.Dir = source
	out, err = build.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("build the release: %w\n%s", err, out)
	}
	return filepath.Join(source, "conduit"), nil
})

// InstallRelease makes the released binary the sandbox's conduit. Call it before
// anything has started. upgrade puts the binary under test at the same path, as an
// installer does. Without git history the test is skipped, or in CI fails.
func (s *Sandbox) InstallRelease() (upgrade func()) {
	s.t.Helper()
	released, err := releasedBinary()
	if errors.Is(err, errNoHistory) && os.Getenv("CI") == "" {
		s.t.Skip("skipped: ", err)
	}
	s.Check(err)

	common := s.bin
	s.bin = filepath.Join(s.Root, "bin")
	s.env["PATH"] = s.bin
	s.Check(os.Mkdir(s.bin, 0o755))
	s.Check(linkSystem(s.bin))
	s.install(released)
	return func() { s.install(filepath.Join(common, "conduit")) }
}

// install copies the binary, since a server started through a link would restart from its target.
func (s *Sandbox) install(binary string) {
	s.t.Helper()
	next := filepath.Join(s.bin, "conduit.new")
	// A separate process writes it: a fork of this one could hold it open and block its exec.
	result := s.Finish(s.Command("cp", binary, next))
	if result.Code != 0 {
		s.t.Fatalf("install %s: %s", binary, result)
	}
	s.Check(os.Rename(next, filepath.Join(s.bin, "conduit")))
}
