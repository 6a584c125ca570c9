package board

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// KeepCopies copies files and folders that are about to be replaced into a new folder
// under replaced/, and returns that. It returns "" if none of them exists.
func (r Root) KeepCopies(paths ...string) (dir string, err error) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !exists(path) })
	if len(paths) == 0 {
		return "", nil
	}
	dir, err = r.newReplacedDir()
	if err != nil {
		return "", err
	}
	for _, path := range paths {
		err = copyInto(dir, path)
		if err != nil {
			return "", fmt.Errorf("%s is left as it is, since no copy could be kept: %w", path, err)
		}
	}
	return dir, nil
}

// newReplacedDir makes a folder named for the time, or a little later if that is taken.
func (r Root) newReplacedDir() (string, error) {
	err := os.MkdirAll(r.Path(replacedDir), 0o777)
	if err != nil {
		return "", err
	}
	for t := time.Now().UTC(); ; t = t.Add(time.Second) {
		dir := r.Path(replacedDir, t.Format(runIDLayout))
		err = os.Mkdir(dir, 0o777)
		if !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

func copyInto(dir, path string) error {
	to := filepath.Join(dir, filepath.Base(path))
	source, err := os.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return os.CopyFS(to, os.DirFS(path))
	}
	err = replace(to, source, true)
	if err != nil {
		return err
	}
	return os.Chmod(to, info.Mode().Perm())
}
