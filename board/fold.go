package board

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Fold copies a done card's files into the run's folder, and returns how many
// were new or changed. Passing a card does this by itself.
func (s *Status) Fold(id ID) (copied int, err error) {
	e, err := s.Find(id)
	if err != nil || e.State != Done {
		return 0, err
	}
	for _, name := range appendNew([]string{e.Receipt}, e.Artifacts...) {
		changed, copyErr := s.copyArtifact(name)
		err = errors.Join(err, copyErr)
		if changed {
			copied++
		}
	}
	return copied, err
}

// foldFinished follows a change: it keeps the files of the cards that passed, or
// if the run ended, all that the run made.
func (s *Status) foldFinished() (err error) {
	for _, id := range s.passed {
		_, copyErr := s.Fold(id)
		err = errors.Join(err, copyErr)
	}
	if !s.ended || s.root.isProgress() || !exists(s.artifacts()) {
		return err
	}
	return errors.Join(err, fs.WalkDir(os.DirFS(s.artifacts()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if file, statErr := entry.Info(); statErr == nil && !s.predates(name, file) {
			_, err = s.copyArtifact(name)
		}
		return err
	}))
}

// copyArtifact copies an artifact, unless the copy has its size and time already.
func (s *Status) copyArtifact(name string) (copied bool, err error) {
	from, to := filepath.Join(s.artifacts(), name), s.root.Path(RunDir(s.RunID), artifactsDir, name)
	file, err := os.Stat(from)
	if !filepath.IsLocal(name) || errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil || !file.Mode().IsRegular() {
		return false, err
	}
	if old, err := os.Stat(to); err == nil && old.Size() == file.Size() && old.ModTime().Equal(file.ModTime()) {
		return false, nil
	}
	content, err := os.Open(from)
	if err != nil {
		return false, err
	}
	defer content.Close()
	if err := replace(to, content, false); err != nil {
		return false, err
	}
	return true, errors.Join(os.Chmod(to, file.Mode().Perm()), os.Chtimes(to, time.Time{}, file.ModTime()))
}
