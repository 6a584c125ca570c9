package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Doc is the path of a JSON file that holds one T.
type Doc[T any] string

type versioned[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// CorruptError reports a document that could not be parsed and was set aside.
type CorruptError struct {
	Path, MovedTo string
	Cause         error
}

func (e *CorruptError) Error() string {
	return fmt.Sprintf("%s could not be read (%v); it is kept as %s", e.Path, e.Cause, e.MovedTo)
}

// IsCorrupt reports whether err is only that a document was set aside.
func IsCorrupt(err error) bool {
	_, corrupt := errors.AsType[*CorruptError](err)
	return corrupt
}

// Load reads the document; a missing one is the zero T. A corrupt one is set
// aside and reported once, as a *CorruptError.
func (d Doc[T]) Load() (value T, err error) {
	err = locked(string(d), func() error {
		value, err = d.read()
		return err
	})
	return value, err
}

// Save replaces the document. It is for a document's only writer, who has
// loaded it; others use Update. One that has been damaged since is set aside first.
func (d Doc[T]) Save(value T) error {
	return locked(string(d), func() error {
		if err := d.makeWay(); err != nil {
			return err
		}
		return d.write(value)
	})
}

// makeWay fails unless nothing would be lost with the file that is there.
func (d Doc[T]) makeWay() error {
	if _, err := d.read(); !IsCorrupt(err) {
		return err
	}
	return nil
}

// Update changes the document in one step, unless change fails.
func (d Doc[T]) Update(change func(*T) error) error {
	return locked(string(d), func() error {
		value, err := d.read()
		if err != nil {
			return err
		}
		if err := change(&value); err != nil {
			return err
		}
		return d.write(value)
	})
}

// Remove deletes the document, if there is one, and its lock. It spares what Save would.
func (d Doc[T]) Remove() error {
	if err := d.makeWay(); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(string(d)), os.RemoveAll(string(d)+".lock"))
}

// DocsIn lists the documents in a directory, which need not exist.
func DocsIn[T any](dir string) (docs []Doc[T], err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			docs = append(docs, Doc[T](filepath.Join(dir, entry.Name())))
		}
	}
	return docs, nil
}

func (d Doc[T]) read() (T, error) {
	value, err := d.parse()
	return value, reading(string(d)).ended(err)
}

func (d Doc[T]) parse() (T, error) {
	var none, value T
	text, err := ReadText(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return none, nil
	} else if err != nil {
		return none, err
	}
	// The version comes first, since a newer format need not parse as T.
	var file versioned[json.RawMessage]
	if err := json.Unmarshal(text, &file); err != nil {
		return none, d.setAside(err)
	}
	if err := checkVersion(string(d), file.Version); err != nil {
		return none, err
	}
	if err := json.Unmarshal(file.Data, &value); err != nil {
		return none, d.setAside(err)
	}
	return value, nil
}

const asideMark = ".corrupt-"

// WasSetAside reports whether a damaged copy lies beside the document.
func (d Doc[T]) WasSetAside() bool {
	entries, _ := os.ReadDir(filepath.Dir(string(d)))
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return strings.HasPrefix(entry.Name(), filepath.Base(string(d))+asideMark)
	})
}

func (d Doc[T]) setAside(cause error) error {
	var aside string
	for at, taken := time.Now().UTC(), true; taken; at = at.Add(time.Millisecond) {
		aside = string(d) + asideMark + at.Format("20060102T150405.000")
		_, err := os.Lstat(aside)
		taken = err == nil
	}
	if err := os.Rename(string(d), aside); err != nil {
		return fmt.Errorf("%s could not be read (%w) or set aside: %w", d, cause, err)
	}
	return &CorruptError{Path: string(d), MovedTo: aside, Cause: cause}
}

func (d Doc[T]) write(value T) error {
	text, err := json.MarshalIndent(versioned[T]{Version, value}, "", "  ")
	if err != nil {
		return err
	}
	return writing(string(d)).ended(WriteFile(string(d), append(text, '\n')))
}
