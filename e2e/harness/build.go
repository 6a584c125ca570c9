package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

// scratch holds the binary and every sandbox of this run. Its path is short, to
// fit a socket's address, and has no test's name in it for a screen to match.
var scratch string

// Main runs a package's tests. Call it from TestMain.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "e2e")
	if err == nil {
		scratch, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

// programs returns the directory that is every sandbox's PATH.
var programs = sync.OnceValues(func() (string, error) {
	if scratch == "" {
		return "", errors.New("TestMain must call harness.Main")
	}
	bin := filepath.Join(scratch, "bin")
	if err := os.Mkdir(bin, 0o755); err != nil {
		return "", err
	}
	if err := build(filepath.Join(bin, "conduit")); err != nil {
		return "", err
	}
	return bin, linkSystem(bin)
})

// build compiles Conduit, with the race detector if the tests have it.
// CONDUIT_E2E_BINARY names a binary to test instead.
func build(binary string) error {
	if built := os.Getenv("CONDUIT_E2E_BINARY"); built != "" {
		return os.Symlink(built, binary)
	}
	cmd := exec.Command("go", "build", "-o", binary, "conduit")
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		cmd.Args = slices.Insert(cmd.Args, 2, "-race")
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build conduit: %w\n%s", err, out)
	}
	return touchSources()
}

// touchSources lists the module's directories. The test cache watches what a
// test lists, and would otherwise miss a change to the binary.
func touchSources() error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return fmt.Errorf("find the module: %w", err)
	}
	return filepath.WalkDir(strings.TrimSpace(string(root)), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
}

// linkSystem links the system's programs into bin, leaving out any agent that
// the machine's owner has installed.
func linkSystem(bin string) error {
	agents := []string{"claude", "codex", "gemini", "copilot", "qwen", "opencode", "pi", "elyra", "aider"}
	var paths []string
	for _, name := range []string{"tmux", "git", "node", "nvim", "fzf", "lazygit"} {
		if path, err := exec.LookPath(name); err == nil {
			paths = append(paths, path)
		}
	}
	for _, pattern := range []string{"/usr/bin/*", "/bin/*"} {
		found, _ := filepath.Glob(pattern)
		paths = append(paths, found...)
	}
	for _, path := range paths {
		name := filepath.Base(path)
		if slices.Contains(agents, name) {
			continue
		}
		if err := os.Symlink(path, filepath.Join(bin, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
