package config

import (
	"bytes"
	"errors"
	"io/fs"
	"sync"

	"conduit/store"
)

// Loader gives the settings as they are on disk now. It parses the file only when its
// text has changed, and is safe for concurrent use.
type Loader struct {
	paths store.Paths

	mu     sync.Mutex
	text   []byte
	parsed Config
	err    error
}

// NewLoader returns a loader of the config.toml in these paths.
func NewLoader(paths store.Paths) *Loader {
	return &Loader{paths: paths, parsed: Default()}
}

// Paths are the directories that it was made for.
func (l *Loader) Paths() store.Paths { return l.paths }

// Load returns the settings, or the defaults and an error. Callers share the slices
// and maps of the result, and must not change them.
func (l *Loader) Load() (Config, error) {
	text, err := store.ReadText(l.paths.ConfigFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Default(), err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !bytes.Equal(text, l.text) {
		l.text = text
		l.parsed, l.err = parse(l.paths.ConfigFile(), text)
	}
	return l.parsed, l.err
}

func parse(path string, text []byte) (Config, error) {
	settings := Default()
	if err := DecodeTOML(path, text, &settings); err != nil {
		return Default(), err
	}
	return settings, nil
}
