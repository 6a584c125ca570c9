package harness

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"conduit/store"
)

// Sandbox is one person's machine for the length of one test.
type Sandbox struct {
	// Root holds everything below, and any scratch file of the test's.
	Root string
	Home string
	// Project is a git repository named "shop", on branch main, with one commit.
	// Commands run there, and relative paths start there.
	Project string

	t   testing.TB
	bin string
	env map[string]string
	// tmuxStyle is added to the configuration of new terminals.
	tmuxStyle string
}

var serial atomic.Int64

// New marks the test as parallel and gives it a sandbox, with no server yet.
func New(tb testing.TB) *Sandbox {
	tb.Helper()
	if t, ok := tb.(*testing.T); ok {
		t.Parallel()
	}
	bin, err := programs()
	if err != nil {
		tb.Fatal(err)
	}
	root := filepath.Join(scratch, unique(""))
	s := &Sandbox{Root: root, Home: filepath.Join(root, "home"), t: tb, bin: bin}
	s.env = map[string]string{
		"HOME":         s.Home,
		"CONDUIT_HOME": filepath.Join(root, "conduit"),
		"TMPDIR":       filepath.Join(root, "tmp"),
		"PATH":         bin,
		"SHELL":        "/bin/sh",
		"LANG":         "C.UTF-8",
		"TERM":         "xterm-256color",
		"COLORTERM":    "truecolor",
		"GORACE":       "atexit_sleep_ms=0 log_path=" + filepath.Join(root, "race"),

		"AWS_EC2_METADATA_DISABLED": "true",
		"GIT_CONFIG_NOSYSTEM":       "1",
	}
	s.Check(os.MkdirAll(s.env["TMPDIR"], 0o700))
	s.Write(filepath.Join(s.Home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n")
	s.Project = s.Repository("shop")
	tb.Cleanup(s.close)
	return s
}

// Alone is New for a test that must not run in parallel with others.
func Alone(t *testing.T) *Sandbox {
	t.Helper()
	return New(struct{ testing.TB }{t})
}

func unique(prefix string) string { return prefix + strconv.FormatInt(serial.Add(1), 10) }

// Repository makes a git repository with one commit, and returns its path.
func (s *Sandbox) Repository(name string) string {
	s.t.Helper()
	dir := filepath.Join(s.Root, name)
	s.Write(filepath.Join(dir, "README.md"), "# "+name+"\n")
	cmd := s.Command("sh", "-c", "git init -qb main && git add . && git commit -qm Start")
	cmd.Dir = dir
	if result := s.Finish(cmd); result.Code != 0 {
		s.t.Fatalf("make a repository: %s", result)
	}
	return dir
}

// Getenv returns a variable of the sandbox's environment.
func (s *Sandbox) Getenv(name string) string { return s.env[name] }

// Setenv sets a variable for what is started from now on. Empty unsets it.
func (s *Sandbox) Setenv(name, value string) {
	s.env[name] = value
	if value == "" {
		delete(s.env, name)
	}
}

func (s *Sandbox) environ() []string {
	var env []string
	for _, name := range slices.Sorted(maps.Keys(s.env)) {
		env = append(env, name+"="+s.env[name])
	}
	return env
}

// Paths are Conduit's own directories, under CONDUIT_HOME.
func (s *Sandbox) Paths() store.Paths { return store.Under(s.env["CONDUIT_HOME"]) }

// Path resolves a path against the project.
func (s *Sandbox) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Project, path)
}

// Write creates a file and its directories. A script is made executable.
func (s *Sandbox) Write(path, text string) {
	s.t.Helper()
	mode := fs.FileMode(0o600)
	if strings.HasPrefix(text, "#!") {
		mode = 0o700
	}
	s.Check(os.MkdirAll(filepath.Dir(s.Path(path)), 0o700))
	s.Check(os.WriteFile(s.Path(path), []byte(text), mode))
}

// Read returns a file's text, which is empty until the file exists.
func (s *Sandbox) Read(path string) string {
	s.t.Helper()
	text, err := os.ReadFile(s.Path(path))
	if !errors.Is(err, fs.ErrNotExist) {
		s.Check(err)
	}
	return string(text)
}

// Exists reports whether a file or directory is there.
func (s *Sandbox) Exists(path string) bool {
	_, err := os.Lstat(s.Path(path))
	return err == nil
}

// Check ends the test if err is not nil.
func (s *Sandbox) Check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Needs skips the test, saying why, unless the programs are installed. In CI a
// missing one is a failure.
func (s *Sandbox) Needs(programs ...string) {
	s.t.Helper()
	for _, program := range programs {
		switch {
		case s.Exists(filepath.Join(s.bin, program)):
		case os.Getenv("CI") != "":
			s.t.Fatalf("%s is not installed", program)
		default:
			s.t.Skipf("skipped: %s is not installed", program)
		}
	}
}

func (s *Sandbox) close() {
	log := s.Paths().ServerLog()
	if s.t.Failed() {
		s.logAgents()
	}
	s.Run("kill-server")
	if !eventually(func() bool { return len(s.Processes()) == 0 }) {
		for _, p := range s.Processes() {
			s.t.Errorf("left behind: %d %s", p, p.Command())
			p.Kill()
		}
	}
	races, _ := filepath.Glob(filepath.Join(s.Root, "race.*"))
	for _, report := range races {
		s.t.Errorf("conduit raced:\n%s", s.Read(report))
	}
	text, _ := os.ReadFile(log)
	for _, marker := range []string{"DATA RACE", "panic", "fatal error"} {
		if strings.Contains(string(text), marker) {
			s.t.Errorf("the server's log has %q", marker)
		}
	}
	if s.t.Failed() {
		s.t.Logf("server.log:\n%s", text)
	}
}
