package server

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/api"
)

// maxEntries keeps a folder's listing well within one frame.
const maxEntries = 5000

func listFolder(_ context.Context, c *caller, dir string) (api.Folder, error) {
	dir = c.resolve(dir)
	found, err := os.ReadDir(dir)
	if err != nil {
		return api.Folder{}, fmt.Errorf("listing the folder: %w", err)
	}
	var folders, files []api.Entry
	for _, entry := range found {
		if isFolder(dir, entry) {
			folders = append(folders, api.Entry{Name: entry.Name(), IsDir: true})
		} else {
			files = append(files, api.Entry{Name: entry.Name()})
		}
	}
	byName := func(a, b api.Entry) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) }
	slices.SortStableFunc(folders, byName)
	slices.SortStableFunc(files, byName)
	kept := min(len(found), maxEntries)
	return api.Folder{Dir: dir, Entries: slices.Concat(folders, files)[:kept], More: len(found) - kept}, nil
}

// isFolder counts a link to a directory as one.
func isFolder(dir string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	target, err := os.Stat(filepath.Join(dir, entry.Name()))
	return err == nil && target.IsDir()
}
