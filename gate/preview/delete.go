package preview

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/gate/rules"
)

func (s *survey) rm(call rules.Call) error {
	if n := len(call.Via); n > 0 && filepath.Base(call.Via[n-1][0].Value) == "find" {
		return nil // find accounts for it
	}
	s.doubtAfter(movesFiles)
	args, unknown := s.expand(call)
	a := parse(args, "")
	isNodeTool := slices.Contains([]string{"rimraf", "del-cli", "premove"}, call.Program())
	if isNodeTool && a.has("--cwd") {
		return errNoDir
	}
	recursive := a.has("-r -R --recursive") || isNodeTool
	for _, operand := range a.operands {
		if isNodeTool && strings.ContainsAny(operand, "*?[{!") {
			unknown = fmt.Errorf("%s expands its own patterns", call.Program())
			continue
		}
		if call.Dir == "" && !filepath.IsAbs(operand) {
			unknown = errNoDir
			continue
		}
		s.deletes = true
		if name := filepath.Base(operand); name == "." || name == ".." {
			continue // rm refuses these
		}
		path, info := locate(under(call.Dir, operand))
		var err error
		switch {
		case info == nil:
		case recursive:
			err = s.deleteTree(path)
		case !info.IsDir() || a.has("-d --dir") || call.Program() == "rmdir":
			err = s.delete(path, info)
		}
		if err != nil {
			return err
		}
	}
	return unknown
}

// locate finds what a path names, following a last link only if a slash comes
// after it. The FileInfo is nil if there is nothing.
func locate(path string) (string, fs.FileInfo) {
	dir, name := filepath.Split(path)
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", nil
	}
	path = filepath.Join(dir, name)
	info, _ := os.Lstat(path)
	return path, info
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// walk visits a tree, parents first, without following links.
func (s *survey) walk(root string, visit func(path string, info fs.FileInfo) error) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case s.ctx.Err() != nil:
			return s.ctx.Err()
		case err == nil:
			return visit(path, info)
		case !errors.Is(err, fs.ErrNotExist):
			s.unknown(fmt.Errorf("%s cannot be read", clip(s.short(path))))
		}
		return nil
	})
}

func (s *survey) deleteTree(root string) error { return s.walk(root, s.delete) }

func (s *survey) delete(path string, info fs.FileInfo) error {
	if info.Mode()&(fs.ModeSocket|fs.ModeDevice|fs.ModeIrregular) != 0 {
		return nil // it holds no data, and cannot be made again
	}
	return s.include(File{Path: path, Info: info})
}

// include lists a file once. A deletion counts for more than a replacement.
func (s *survey) include(file File) error {
	i, listed := s.listed[file.Path]
	switch {
	case len(s.Files) > maxFiles:
		return errTooMany
	case !listed:
		s.listed[file.Path] = len(s.Files)
		s.Files = append(s.Files, file)
	case file.Blobs == nil:
		s.Files[i] = file
	}
	return nil
}

// short names a path from the gate's directory, if it lies under that.
func (s *survey) short(path string) string { return strings.TrimPrefix(path, s.at.Dir+"/") }
