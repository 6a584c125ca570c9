// Package snapshot keeps an exact copy of a folder, and says what has changed in it.
//
// A [Tracker] holds the latest snapshot: the bytes, modes and links of every file, and the
// HEAD, refs, stashes and index of every repository. Each scan brings that up to date and
// returns the difference. That is all that history needs, since the old content stays in the
// store. Scanning changes nothing in the folder, and runs none of its programs.
package snapshot

import (
	"io/fs"
	"strconv"
	"strings"
	"time"

	"conduit/workspace/history/content"
)

// Name is a path or a name that need not be UTF-8, which JSON would spoil.
type Name string

// MarshalText implements encoding.TextMarshaler.
func (n Name) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(n))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Name) UnmarshalText(text []byte) error {
	name, err := strconv.Unquote(`"` + string(text) + `"`)
	*n = Name(name)
	return err
}

// Within reports whether the path is dir, or lies under it.
func (n Name) Within(dir string) bool {
	rest, ok := strings.CutPrefix(string(n), dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// Skip says why something's content is not in a snapshot.
type Skip string

// The reasons.
const (
	// Rebuildable is build output and caches.
	Rebuildable Skip = "it is build output"
	// Separate is Conduit's own state, and other worktrees of the same repository.
	Separate Skip = "it is not part of the checkout"
	// LargeRepository is a .git folder past its limit. Its refs and index are tracked all the same.
	LargeRepository Skip = "it is a large repository"
	TooLarge        Skip = "it is too large"
	TooMany         Skip = "it has too many files"
	Unreadable      Skip = "it cannot be read"
)

// IsGap reports whether the person would expect the thing to be saved.
func (s Skip) IsGap() bool {
	return s != "" && s != Rebuildable && s != Separate && s != LargeRepository
}

// Entry is a file, a folder, a link or a named pipe. A nil *Entry is nothing.
type Entry struct {
	Mode fs.FileMode `json:"mode"`
	Size int64       `json:"size,omitempty"`
	// Content is a file's bytes, or a link's target.
	Content content.ID `json:"content,omitzero"`
	// Modified is in nanoseconds since 1970.
	Modified int64 `json:"modified,omitempty"`
	// Link is the inode of a file that has several names.
	Link    uint64 `json:"link,omitempty"`
	Skipped Skip   `json:"skipped,omitempty"`
}

// Same reports whether both are nothing, or have the same mode and content.
func (e *Entry) Same(other *Entry) bool {
	if e == nil || other == nil {
		return e == other
	}
	if !e.IsDir() && (e.Skipped != "" || other.Skipped != "") {
		return e.Mode == other.Mode && e.Size == other.Size && e.Modified == other.Modified
	}
	return e.Mode == other.Mode && e.Content == other.Content
}

// IsDir is false for nothing.
func (e *Entry) IsDir() bool { return e != nil && e.Mode.IsDir() }

// IsRegular is false for nothing.
func (e *Entry) IsRegular() bool { return e != nil && e.Mode.IsRegular() }

// FileChange is one path, before and after.
type FileChange struct {
	// Path is absolute.
	Path   Name   `json:"path"`
	Before *Entry `json:"before,omitempty"`
	After  *Entry `json:"after,omitempty"`
	// At is when the file system says that it changed. It is zero for a deletion, and is not stored.
	At time.Time `json:"-"`

	// MovedIn means that After is older than the change, and so came from somewhere else.
	MovedIn bool `json:"moved_in,omitempty"`
	// Copied means that the store had After's content before the change.
	Copied bool `json:"copied,omitempty"`
	// Private means that git ignores it, or knows nothing of it. It may hold secrets.
	Private bool `json:"private,omitempty"`
	// Rebuildable marks build output, which is the first to be given up for room.
	Rebuildable bool `json:"rebuildable,omitempty"`
	// Shared means that another agent may have made the change.
	Shared bool `json:"shared,omitempty"`
	// Call is the key of the tool call that made it, if one did.
	Call string `json:"call,omitempty"`
}

// GitKind is a part of a repository's state.
type GitKind string

// The parts. The comment says what a change's Name and values are.
const (
	Head      GitKind = "head"      // no name; "ref: " and a ref, or a commit
	Ref       GitKind = "ref"       // a branch's or tag's full name; its object
	Stash     GitKind = "stash"     // its commit; its message
	Index     GitKind = "index"     // a path; "MODE BLOB STAGE", a line for each stage
	Operation GitKind = "operation" // no name; the verb, such as "rebase", that has stopped partway
)

// GitChange is one part of a repository, before and after. An empty value is none.
type GitChange struct {
	// Repo is the top of the checkout.
	Repo Name    `json:"repo"`
	Kind GitKind `json:"kind"`
	Name Name    `json:"name,omitempty"`
	Old  string  `json:"old,omitempty"`
	New  string  `json:"new,omitempty"`
	// Base is the commit that HEAD was at before, as of Since, which is in seconds since 1970.
	Base  string `json:"base,omitempty"`
	Since int64  `json:"since,omitempty"`
	// Existing means that another ref was at New before, so the change made no commit.
	Existing bool `json:"existing,omitempty"`
	// Shared means that the change may have been made from another worktree, or by another agent.
	Shared bool `json:"shared,omitempty"`
}

// Pack is a git pack of the objects that a change has left unreachable.
type Pack struct {
	Repo    Name       `json:"repo"`
	Content content.ID `json:"content"`
}

// Changes is the difference between two snapshots, or several such in order.
type Changes struct {
	Files []FileChange `json:"files,omitempty"`
	Git   []GitChange  `json:"git,omitempty"`
	Packs []Pack       `json:"packs,omitempty"`
}

// Empty reports whether nothing has changed.
func (c Changes) Empty() bool { return len(c.Files)+len(c.Git)+len(c.Packs) == 0 }

// Append adds later changes.
func (c *Changes) Append(later Changes) {
	c.Files = append(c.Files, later.Files...)
	c.Git = append(c.Git, later.Git...)
	c.Packs = append(c.Packs, later.Packs...)
}

// ByPath returns each path's changes, oldest first.
func (c Changes) ByPath() map[Name][]FileChange {
	byPath := map[Name][]FileChange{}
	for _, file := range c.Files {
		byPath[file.Path] = append(byPath[file.Path], file)
	}
	return byPath
}

// Contents gives keep all the content that the changes refer to. Bulky is build output
// and large files.
func (c Changes) Contents(keep func(id content.ID, bulky bool)) {
	for _, file := range c.Files {
		for _, e := range []*Entry{file.Before, file.After} {
			if e != nil {
				keep(e.Content, file.Rebuildable || e.Size > BulkyBytes)
			}
		}
	}
	for _, pack := range c.Packs {
		keep(pack.Content, false)
	}
}

// BulkyBytes is the size above which a file's old content is kept only while there is room.
const BulkyBytes = 10_000_000

// JoinRuns takes one path's changes, and makes one of those that follow each other with
// nobody in between.
func JoinRuns(changes []FileChange) (runs []FileChange) {
	for _, c := range changes {
		last := len(runs) - 1
		if last < 0 || !runs[last].After.Same(c.Before) {
			runs = append(runs, c)
			continue
		}
		runs[last].After = c.After
		runs[last].Private = runs[last].Private || c.Private
		runs[last].Shared = runs[last].Shared || c.Shared
	}
	return runs
}

// Gap is something that a snapshot lacks.
type Gap struct {
	Path string
	Why  Skip
}
