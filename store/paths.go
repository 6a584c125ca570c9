// Package store owns what Conduit keeps on disk: where it is, the settings, and
// plain JSON and JSONL files.
//
// Every file is private to the user and carries a format version. A document is
// replaced atomically and a log is appended to, both under a lock, so that a
// reader never sees half a write. A file that cannot be read is never
// overwritten.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Modes of everything that Conduit creates.
const (
	DirMode  = 0o700
	FileMode = 0o600
)

// Paths are the directories that Conduit uses.
type Paths struct {
	Config string
	State  string
	// Data holds what agents may write: wikis and shared folders.
	Data string
}

// Locate finds the directories from CONDUIT_HOME, or else the XDG variables.
func Locate() (Paths, error) {
	if home := os.Getenv("CONDUIT_HOME"); home != "" {
		home, err := filepath.Abs(home)
		return Under(home), err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return Paths{}, errors.New("neither HOME nor CONDUIT_HOME is set; set one, so that Conduit has a place for its state")
	}
	return Paths{
		Config: filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "conduit"),
		State:  filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(home, ".local", "state")), "conduit"),
		Data:   filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "conduit", "projects"),
	}, nil
}

// Under returns the directories that CONDUIT_HOME=home gives.
func Under(home string) Paths {
	return Paths{Config: home, State: filepath.Join(home, "state"), Data: filepath.Join(home, "projects")}
}

// Create makes the state directory.
func (p Paths) Create() error {
	if err := os.MkdirAll(p.State, DirMode); err != nil {
		return fmt.Errorf("create the state directory: %w", err)
	}
	return nil
}

// ConfigFile is the person's settings.
func (p Paths) ConfigFile() string { return filepath.Join(p.Config, "config.toml") }

// Protected are the paths that an agent needs the person's leave to write.
func (p Paths) Protected() []string {
	if filepath.Dir(p.Data) == p.Config {
		return []string{p.ConfigFile(), p.State}
	}
	return []string{p.Config, p.State}
}

// Socket is where the server listens. It is not in XDG_RUNTIME_DIR, which is
// deleted at logout while the agents run on.
func (p Paths) Socket() string { return p.In("conduit.sock") }

// ServerLog is where the holder and the server report faults.
func (p Paths) ServerLog() string { return p.In("server.log") }

// OfPerson returns the path of one of a person's own files. The unnamed owner's are at the top.
func (p Paths) OfPerson(name, file string) string {
	if name == "" {
		return p.In(file)
	}
	return p.In("people", name, file)
}

// In returns a path inside the state directory.
func (p Paths) In(elem ...string) string {
	return filepath.Join(p.State, filepath.Join(elem...))
}
