package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"conduit/store"
	"conduit/wire"
)

// abandonedAfter is when a copy that was never finished counts as a crash's remains.
const abandonedAfter = time.Hour

// Store holds the saved copies, a directory each. It is safe for concurrent use.
type Store struct{ dir string }

// busy keeps a copy from being pruned, or restored again, during a restore.
var busy sync.Mutex

// In returns the store in the state directory.
func In(paths store.Paths) Store {
	// Its name must compare with a Plan's paths, which have no links.
	if state, err := filepath.EvalSymlinks(paths.State); err == nil {
		paths.State = state
	}
	return Store{paths.In("undo")}
}

// Copy is the directory of one saved copy, or empty for none.
type Copy string

// Discard deletes the copy.
func (c Copy) Discard() {
	if err := os.RemoveAll(string(c)); err != nil {
		slog.Error("discard a saved copy", "err", err)
	}
}

func (c Copy) in(name string) string { return filepath.Join(string(c), name) }

// labelFile is written last, so a copy that has one is whole.
func (c Copy) labelFile() store.Doc[label] { return store.Doc[label](c.in("label.json")) }

func (c Copy) contentsFile() store.Doc[contents] { return store.Doc[contents](c.in("contents.json")) }

func (c Copy) data(n int) string { return c.in(strconv.Itoa(n)) }

func (c Copy) pack(n int) string { return c.data(n) + ".pack" }

type label struct {
	Saved wire.Saved `json:"saved"`
	// Size is what counts towards MaxTotal.
	Size int64 `json:"size"`
}

type contents struct {
	// Entries are sorted, so a folder comes before what is in it.
	Entries []entry   `json:"entries"`
	History []History `json:"history"`
}

// entry is a path as it was before the command.
type entry struct {
	Path     rawName     `json:"path"`
	Absent   bool        `json:"absent,omitempty"`
	Mode     fs.FileMode `json:"mode"`
	Modified time.Time   `json:"modified,omitzero"`
	Size     int64       `json:"size,omitempty"`
	// Data numbers a regular file's bytes. Hard links to one file share it.
	Data    int     `json:"data,omitempty"`
	Target  rawName `json:"target,omitempty"`
	Becomes string  `json:"becomes,omitempty"`
}

// rawName is a file name, which JSON would spoil if it is not UTF-8.
type rawName string

func (n rawName) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(n)), nil }

func (n *rawName) UnmarshalText(text []byte) error {
	name, err := strconv.Unquote(string(text))
	*n = rawName(name)
	return err
}

type labelled struct {
	Copy
	label
}

// scan returns the whole copies, newest first, and the directories that are not.
func (s Store) scan() (whole []labelled, unfinished []Copy, err error) {
	dirs, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, dir := range dirs {
		c := Copy(filepath.Join(s.dir, dir.Name()))
		switch l, err := c.labelFile().Load(); {
		case err != nil:
			slog.Warn("read a saved copy", "err", err)
		case l.Saved.ID == "":
			unfinished = append(unfinished, c)
		default:
			whole = append(whole, labelled{c, l})
		}
	}
	slices.SortFunc(whole, func(a, b labelled) int { return b.Saved.Time.Compare(a.Saved.Time) })
	return whole, unfinished, err
}

// List returns the copies, newest first.
func (s Store) List() ([]wire.Saved, error) {
	copies, _, err := s.scan()
	list := []wire.Saved{}
	for _, c := range copies {
		list = append(list, c.Saved)
	}
	return list, err
}

func (s Store) find(id string) (labelled, error) {
	copies, _, err := s.scan()
	if err != nil {
		return labelled{}, err
	}
	if i := slices.IndexFunc(copies, func(c labelled) bool { return c.Saved.ID == id }); i >= 0 {
		return copies[i], nil
	}
	return labelled{}, fmt.Errorf("nothing is saved for gate %q; `conduit undo --list` shows what is", id)
}

// Expire deletes each copy when its time is up. It never returns.
func (s Store) Expire() {
	for {
		time.Sleep(time.Until(s.Prune()))
	}
}

// Prune deletes the copies that are past a limit, and returns the earliest time
// at which another can expire.
func (s Store) Prune() (next time.Time) {
	busy.Lock()
	defer busy.Unlock()
	copies, unfinished, err := s.scan()
	if err != nil {
		slog.Error("prune saved copies", "err", err)
	}
	for _, c := range unfinished {
		if info, err := os.Stat(string(c)); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			c.Discard()
		}
	}
	var total int64
	next = time.Now().Add(MaxAge)
	for _, c := range copies {
		if total += c.Size; total <= MaxTotal && time.Now().Before(c.Saved.Expires) {
			next = c.Saved.Expires
		} else {
			c.Discard()
		}
	}
	return next
}
