package api

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Env is a caller's environment, as "NAME=value" entries. The last for a name counts.
type Env []string

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// With returns a copy in which a variable has this value.
func (e Env) With(name, value string) Env {
	return append(e.Without(name+"="), name+"="+value)
}

// Without returns a copy less the entries that start with any of the prefixes. It is
// never nil, which exec would take for this process's environment.
func (e Env) Without(prefixes ...string) Env {
	return slices.DeleteFunc(append(Env{}, e...), func(entry string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
}

// Program finds a program in the absolute folders of this PATH, or returns "".
func (e Env) Program(name string) string {
	for _, dir := range filepath.SplitList(e.Get("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}
