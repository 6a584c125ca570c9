package private

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// maxRead is how much of a file Read returns.
const maxRead = 256 << 10

// Read returns a text file under root, or the names in a folder. It refuses a private file,
// also behind a link. Root has no link in its path.
func Read(ctx context.Context, root, name string) (string, error) {
	named := filepath.Clean(name)
	if !filepath.IsAbs(named) {
		named = filepath.Join(root, name)
	}
	path, err := filepath.EvalSymlinks(named)
	if err != nil || path != root && Among(ctx, root, []string{path})[path] {
		return "", fmt.Errorf("%s is missing, ignored or outside the checkout", name)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case info.IsDir():
		return readFolder(ctx, root, path)
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file", name)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxRead))
	if bytes.IndexByte(data, 0) >= 0 {
		return "", fmt.Errorf("%s is not text", name)
	}
	return NewFilter(ctx, root).Mask(string(data)), err
}

func readFolder(ctx context.Context, root, dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	private := Among(ctx, root, paths)
	var names []string
	for i, entry := range entries {
		switch {
		case private[paths[i]]:
		case entry.IsDir():
			names = append(names, entry.Name()+"/")
		default:
			names = append(names, entry.Name())
		}
	}
	return strings.Join(names, "\n"), err
}
