package project

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"conduit/internal/api"
	"conduit/store"
)

// The files of a project that count only once the person has trusted them.
const (
	SettingsFile = ".conduit/project.toml"
	PolicyFile   = ".conduit/policy.toml"
)

// MaxFileSize is more than a person would read before trusting it.
const MaxFileSize = 256 << 10

// Trust remembers which content of a project's files the person has accepted. It
// goes by a hash, so an edited file is not trusted. Files are read from the
// project's main checkout, never from an agent's worktree.
type Trust struct {
	// doc maps a project's ID to its trusted files.
	doc store.Doc[map[string]hashes]
}

// hashes maps a file's name to the hash of its trusted content.
type hashes map[string]string

// TrustIn returns the trust that is kept under paths.
func TrustIn(paths store.Paths) Trust {
	return Trust{store.Doc[map[string]hashes](paths.In("trust.json"))}
}

// FilePath returns where one of a project's files is read from. That is the main
// checkout, unless the file lies in the folder of a bare repository.
func FilePath(p api.Project, name string) string {
	for _, dir := range []string{p.Dir, GitDir(p.Dir)} {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); dir != "" && err == nil {
			return path
		}
	}
	return filepath.Join(MainCheckout(p.Dir), name)
}

// Read returns a file and whether it is trusted. Use its Text, since the file may
// change before it is read again. A missing file is fs.ErrNotExist.
func (t Trust) Read(p api.Project, name string) (api.ProjectFile, error) {
	path := FilePath(p, name)
	if err := store.CheckLinks(path); err != nil {
		return api.ProjectFile{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return api.ProjectFile{}, err
	}
	if !info.Mode().IsRegular() || info.Size() > MaxFileSize {
		return api.ProjectFile{}, fmt.Errorf("%s must be a plain file of at most %d KB", path, MaxFileSize>>10)
	}
	text, err := store.ReadText(path)
	if err != nil {
		return api.ProjectFile{}, err
	}
	hash := fmt.Sprintf("%x", sha256.Sum256(text))
	trusted, err := t.doc.Load()
	return api.ProjectFile{Name: name, Text: string(text), Hash: hash, Trusted: trusted[p.ID][name] == hash}, err
}

// Files returns those that the project has.
func (t Trust) Files(p api.Project) ([]api.ProjectFile, error) {
	files := []api.ProjectFile{}
	for _, name := range []string{SettingsFile, PolicyFile} {
		switch file, err := t.Read(p, name); {
		case err == nil:
			files = append(files, file)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	return files, nil
}

// Set trusts the files that the person was shown, and no others of the project's.
func (t Trust) Set(p api.Project, shown []api.ProjectFile) error {
	accepted := hashes{}
	for _, file := range shown {
		now, err := t.Files(p)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(now, func(f api.ProjectFile) bool { return f.Name == file.Name && f.Hash == file.Hash }) {
			return fmt.Errorf("%s has changed since it was shown, so nothing was trusted; look at it again", file.Name)
		}
		accepted[file.Name] = file.Hash
	}
	return t.doc.Update(func(all *map[string]hashes) error {
		if *all == nil {
			*all = map[string]hashes{}
		}
		(*all)[p.ID] = accepted
		return nil
	})
}
