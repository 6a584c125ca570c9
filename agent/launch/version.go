package launch

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"conduit/agent/adapter"
	"conduit/internal/api"
	"conduit/store"
)

const (
	// versionWithin is how long a program has to print its version.
	versionWithin = 3 * time.Second
	// recheckOldAfter is how long an old version is believed. A version manager's shim
	// stays the same file when the program behind it is updated.
	recheckOldAfter = time.Minute
)

// versionCache finds the versions of programs. The zero one is ready, and it is safe
// for concurrent use.
type versionCache struct {
	mu    sync.Mutex
	asked map[string]*askedVersion
}

// askedVersion is the answer of one file to --version.
type askedVersion struct {
	mu      sync.Mutex
	file    os.FileInfo
	at      time.Time
	version adapter.Version
}

// of returns the version of a kind's program at path, or none if that does not say in time.
func (c *versionCache) of(kind adapter.Kind, path string, env api.Env) adapter.Version {
	if kind.Versions.Oldest == "" {
		return ""
	}
	actual, err := filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	if version := packageVersion(kind, actual); version != "" {
		return version
	}
	file, err := os.Stat(actual)
	if err != nil {
		return ""
	}
	last := c.entry(path)
	last.mu.Lock()
	defer last.mu.Unlock()
	same := os.SameFile(last.file, file) && last.file.Size() == file.Size() && last.file.ModTime().Equal(file.ModTime())
	mayBeUpdated := kind.UpdateAdvice(last.version) != "" && time.Since(last.at) > recheckOldAfter
	if !same || mayBeUpdated {
		last.file = file
		last.version = askVersion(path, env)
		last.at = time.Now()
	}
	return last.version
}

func (c *versionCache) entry(path string) *askedVersion {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.asked == nil {
		c.asked = map[string]*askedVersion{}
	}
	if c.asked[path] == nil {
		c.asked[path] = &askedVersion{}
	}
	return c.asked[path]
}

// packageVersion reads the version of a program in the npm package that its kind
// installs. That spares a start of Node, which can take seconds.
func packageVersion(kind adapter.Kind, program string) adapter.Version {
	for _, up := range []string{"..", "../..", "../../.."} {
		var manifest struct{ Name, Version string }
		text, _ := store.ReadText(filepath.Join(program, up, "package.json")) // most folders have none
		_ = json.Unmarshal(text, &manifest)
		if slices.Contains(strings.Fields(kind.Install), manifest.Name) {
			return adapter.VersionIn(manifest.Version)
		}
	}
	return ""
}

func askVersion(path string, env api.Env) adapter.Version {
	ctx, cancel := context.WithTimeout(context.Background(), versionWithin)
	defer cancel()
	program := exec.CommandContext(ctx, path, "--version")
	program.Dir = "/"
	program.Env = append([]string{}, env...) // nil would be the server's own
	program.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	program.Cancel = func() error { return syscall.Kill(-program.Process.Pid, syscall.SIGKILL) }
	program.WaitDelay = 100 * time.Millisecond
	output, err := program.Output()
	if err != nil {
		return ""
	}
	return adapter.VersionIn(string(output))
}
