package history

import (
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"conduit/store"
)

// Copy is the directory of one saved copy, or empty for none.
type Copy string

// Discard deletes the copy.
func (c Copy) Discard() {
	if err := os.RemoveAll(string(c)); err != nil {
		slog.Error("discard a saved copy", "err", err)
	}
}

// File returns a path in the copy, for whoever made it to keep a record of their own.
func (c Copy) File(name string) string { return filepath.Join(string(c), name) }

// labelFile is written last, so a copy that has one is whole.
func (c Copy) labelFile() store.Doc[label] { return store.Doc[label](c.File("label.json")) }

func (c Copy) contentsFile() store.Doc[contents] { return store.Doc[contents](c.File("contents.json")) }

func (c Copy) data(n int) string { return c.File(strconv.Itoa(n)) }

func (c Copy) pack(n int) string { return c.data(n) + ".pack" }

type label struct {
	Saved savedRecord `json:"saved"`
	// Size is what counts towards MaxTotal.
	Size int64 `json:"size"`
	// Restoring is set from the start of a restore to its end.
	Restoring *progress `json:"restoring,omitempty"`
}

// savedRecord is the stored form of an [api.Saved].
type savedRecord struct {
	ID        string    `json:"id"`
	Time      time.Time `json:"time"`
	Expires   time.Time `json:"expires"`
	Agent     string    `json:"agent"`
	Project   string    `json:"project"`
	ProjectID string    `json:"project_id"`
	Command   string    `json:"command"`
	Dir       string    `json:"dir"`
	Files     int       `json:"files"`
	Bytes     int64     `json:"bytes"`
	History   []string  `json:"history,omitempty"`
	Worktree  string    `json:"worktree,omitempty"`
	Undone    time.Time `json:"undone,omitzero"`
}

// progress is what the next server needs in order to finish a restore.
type progress struct {
	Since time.Time `json:"since"`
	// Folders were not there at the start, so their modes and times are to be set.
	Folders []rawName `json:"folders"`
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
