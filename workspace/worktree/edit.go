package worktree

import (
	"bytes"
	"fmt"
	"os"

	"conduit/workspace/project"
)

// ReadFile returns a file of the checkout that contains dir. Its path starts at the root,
// and cannot lead out.
func ReadFile(dir, path string) ([]byte, error) {
	root, err := os.OpenRoot(project.Checkout(dir))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFile {
		return nil, errNotEditable(path)
	}
	return root.ReadFile(path)
}

func errNotEditable(path string) error {
	return fmt.Errorf("%s is not a plain file of up to 1 MB, so it can be edited only on its own machine", path)
}

// WriteFile replaces what ReadFile returned, unless the file has changed since.
func WriteFile(dir, path string, was, data []byte) error {
	now, err := ReadFile(dir, path)
	switch {
	case err != nil:
		return err
	case !bytes.Equal(now, was):
		return fmt.Errorf("%s has changed since it was opened", path)
	case len(data) > maxFile:
		return errNotEditable(path)
	}
	root, err := os.OpenRoot(project.Checkout(dir))
	if err != nil {
		return err
	}
	defer root.Close()
	return root.WriteFile(path, data, 0o644)
}
