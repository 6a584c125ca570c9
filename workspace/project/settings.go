package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"conduit/internal/api"
	"conduit/store/config"
)

// Settings are those of a project's SettingsFile.
type Settings struct {
	Worktree WorktreeSettings `toml:"worktree"`
	Check    CheckSettings    `toml:"check"`
	Panes    []Pane           `toml:"pane"`
}

// WorktreeSettings make a new checkout ready for work.
type WorktreeSettings struct {
	// Copy are globs of ignored files, from the repository's root.
	Copy  []string `toml:"copy"`
	Setup string   `toml:"setup"`
}

// CheckSettings say how to tell whether the project works.
type CheckSettings struct {
	Command string          `toml:"command"`
	Timeout config.Duration `toml:"timeout"`
}

// ErrUntrusted comes with the default settings, for a file that the person has not accepted.
var ErrUntrusted = errors.New(SettingsFile + " is not trusted as it stands")

// Settings returns those that are in force. With no file they are the defaults.
func (t Trust) Settings(p api.Project) (Settings, error) {
	defaults := Settings{Check: CheckSettings{Timeout: config.Duration{Duration: 10 * time.Minute}}}
	file, err := t.Read(p, SettingsFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return defaults, nil
	case err != nil:
		return defaults, err
	case !file.Trusted:
		return defaults, ErrUntrusted
	}
	settings := defaults
	path := FilePath(p, SettingsFile)
	if err := config.DecodeTOML(path, []byte(file.Text), &settings); err != nil {
		return defaults, err
	}
	if err := settings.validate(); err != nil {
		return defaults, fmt.Errorf("%s: %w", path, err)
	}
	return settings, nil
}

func (s Settings) validate() error {
	for _, glob := range s.Worktree.Copy {
		if !filepath.IsLocal(glob) {
			return fmt.Errorf("%q is not inside the repository; write paths from its root", glob)
		}
	}
	if s.Check.Timeout.Duration == 0 {
		return errors.New(`the check's timeout must be over zero, such as "10m"`)
	}
	return checkPanes(s.Panes)
}
