package team

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/store"
)

const (
	maxListed  = 10_000
	maxMatches = 200
	maxName    = 200
)

// folder is an open wiki or shared folder. Nothing reached through it lies outside
// it, whatever links it holds.
type folder struct {
	*os.Root
	// suffix is the end of each file's name that its document's name lacks.
	suffix string
	noun   string
}

// Dir is where a project's wiki or shared folder is. That is not with Conduit's
// state, since agents may write there.
func (t *Team) Dir(projectID string, place api.Place) string {
	return filepath.Join(t.paths.Data, projectID, string(place))
}

// inFolder opens a folder for the length of one use.
func inFolder[R any](t *Team, projectID string, place api.Place, use func(folder) (R, error)) (result R, err error) {
	s := folder{noun: "shared file"}
	switch place {
	case api.Wiki:
		s = folder{suffix: ".md", noun: "wiki page"}
	case api.Shared:
	default:
		return result, fmt.Errorf("there is no place %q; there are the wiki and shared", place)
	}
	dir := t.Dir(projectID, place)
	if err := os.MkdirAll(dir, store.DirMode); err != nil {
		return result, err
	}
	s.Root, err = os.OpenRoot(dir)
	if err != nil {
		return result, err
	}
	defer s.Close()
	return use(s)
}

// fileOf refuses a name that is not plainly one of this folder's.
func (s folder) fileOf(name string) (string, error) {
	name = strings.TrimSuffix(name, s.suffix)
	if !filepath.IsLocal(name) || strings.Contains("/"+name, "/.") || strings.HasSuffix(name, "/") ||
		len(name) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fmt.Errorf("%q cannot name a %s: use a relative path of up to %d bytes, with no part that starts with a dot", name, s.noun, maxName)
	}
	return path.Clean(name) + s.suffix, nil
}

func (s folder) nameOf(file string) string { return strings.TrimSuffix(file, s.suffix) }

func (s folder) info(file string, info fs.FileInfo) api.DocumentInfo {
	return api.DocumentInfo{Name: s.nameOf(file), Size: info.Size(), Modified: info.ModTime()}
}

func (s folder) list() (documents []api.DocumentInfo, err error) {
	documents = []api.DocumentInfo{}
	err = fs.WalkDir(s.FS(), ".", func(file string, entry fs.DirEntry, _ error) error {
		switch hidden := file != "." && strings.HasPrefix(path.Base(file), "."); {
		case len(documents) == maxListed:
			return fs.SkipAll
		case entry == nil:
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && entry.Type().IsRegular() && strings.HasSuffix(file, s.suffix):
			if info, err := entry.Info(); err == nil {
				documents = append(documents, s.info(file, info))
			}
		}
		return nil // what cannot be read is left out
	})
	return documents, err
}

// openPlain opens a regular file, and refuses anything else.
func (s folder) openPlain(name string) (*os.File, fs.FileInfo, error) {
	file, err := s.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe would block
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("there is no %s %q: %w", s.noun, s.nameOf(name), fs.ErrNotExist)
	} else if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, fmt.Errorf("%q is not a plain file", name)
	}
	return file, info, nil
}

func (s folder) read(name string) (api.Document, error) {
	name, err := s.fileOf(name)
	if err != nil {
		return api.Document{}, err
	}
	file, info, err := s.openPlain(name)
	if err != nil {
		return api.Document{}, err
	}
	defer file.Close()
	content, err := io.ReadAll(store.TextReader(io.LimitReader(file, api.MaxDocument)))
	document := api.Document{DocumentInfo: s.info(name, info), Partial: info.Size() > api.MaxDocument, Binary: bytes.IndexByte(content, 0) >= 0}
	if document.Binary {
		return document, err
	}
	document.Text = string(content)
	if !document.Partial && !utf8.Valid(content) {
		document.Bytes = content
	}
	return document, err
}

// write replaces a file in one step, so that every read is whole.
func (s folder) write(name string, content io.Reader) error {
	err := s.MkdirAll(path.Dir(name), store.DirMode)
	if err != nil {
		return err
	}
	temporary := ".writing-" + rand.Text()
	next, err := s.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, store.FileMode)
	if err != nil {
		return err
	}
	_, err = io.Copy(next, content)
	err = errors.Join(err, next.Close())
	if err == nil {
		err = s.Rename(temporary, name)
	}
	if err != nil {
		_ = s.Remove(temporary)
	}
	return err
}

func (s folder) search(text string) ([]api.DocumentMatch, error) {
	documents, err := s.list()
	matches := []api.DocumentMatch{}
	text = strings.ToLower(text)
	for _, info := range documents {
		document, _ := s.read(info.Name + s.suffix) // it may have gone since
		for n, line := range strings.Split(info.Name+"\n"+document.Text, "\n") {
			if strings.Contains(strings.ToLower(line), text) {
				matches = append(matches, api.DocumentMatch{Name: info.Name, Line: n, Text: textfmt.Shorten(strings.TrimSpace(line), 200)})
			}
			if len(matches) == maxMatches {
				return matches, err
			}
		}
	}
	return matches, err
}
