package launch

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"conduit/internal/api"
)

// search looks for programs on a caller's PATH, and then on their login shell's:
// nvm and asdf are set up there, and a bare `ssh box conduit` does not have it.
type search struct {
	env       api.Env
	dir       string
	loginPath func() string
}

func newSearch(env api.Env, dir string) search {
	return search{env, dir, sync.OnceValue(func() string { return askLoginShell(env) })}
}

// find returns "" if there is no such program.
func (s search) find(name string) string {
	if path := lookPath(name, s.env.Get("PATH"), s.dir); path != "" || strings.Contains(name, "/") {
		return path
	}
	return lookPath(name, s.loginPath(), s.dir)
}

// environFor returns the environment in which a found program works: one from the
// login shell's PATH needs its neighbours, such as node.
func (s search) environFor(name, path string) api.Env {
	own := s.env.Get("PATH")
	if lookPath(name, own, s.dir) != "" {
		return s.env
	}
	return s.env.With("PATH", filepath.Dir(path)+":"+own+":"+s.loginPath())
}

func lookPath(name, list, dir string) string {
	places := filepath.SplitList(list)
	if strings.Contains(name, "/") {
		places = []string{""}
	}
	for _, place := range places {
		path := filepath.Join(place, name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil {
			return path
		}
	}
	return ""
}

func askLoginShell(env api.Env) (path string) {
	if env.Get("SHELL") == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	// Interactive too, since nvm installs itself in .bashrc. Start-up files may print anything.
	const marker = "conduit-path="
	shell := exec.CommandContext(ctx, env.Get("SHELL"), "-l", "-i", "-c", `/bin/sh -c 'echo "`+marker+`$PATH"'`)
	shell.Env = env
	shell.WaitDelay = 100 * time.Millisecond
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	output, _ := shell.Output() // what it printed is all that counts
	_, path, _ = strings.Cut(string(output), marker)
	path, _, _ = strings.Cut(path, "\n")
	return path
}
