// Package history saves what an approved command is about to destroy, and brings it back.
//
// A copy lives in a private directory, and saving changes nothing in the person's
// repository: files are hard links or copies, and git objects a pack that no gc
// can reach. Restoring replaces a file only if it is exactly what git put there,
// so it never overwrites newer work and may be repeated. A file appears whole or not
// at all, and a restore that a kill cuts short is finished by the next server.
package history

import (
	"io/fs"
	"time"
)

// The limits on saved copies. Past MaxTotal the oldest go first.
const (
	MaxFiles = 200_000       // files and folders in one copy
	MaxBytes = 2_000_000_000 // in one copy
	MaxTotal = 5_000_000_000 // in all copies
	MaxAge   = 7 * 24 * time.Hour
	maxPack  = 200_000_000 // bytes of git objects for one piece of history
)

// Plan is what a command would destroy.
type Plan struct {
	Files   []File
	History []History
	// Gaps say why some of the damage is not in the plan.
	Gaps []string
	// Unfinished is set if there was no time to find everything.
	Unfinished bool
}

// File is a path that a command would delete, overwrite or create.
type File struct {
	// Path is absolute, and has no symbolic link before its last name.
	Path string
	// Info is nil if nothing is there yet.
	Info fs.FileInfo
	// Becomes is the hash of the blob that git would put there, if any.
	Becomes string
}

// Kind is a sort of History.
type Kind string

// The kinds of History.
const (
	Commits Kind = "commits" // those that the branch Name is reset away from
	Branch  Kind = "branch"
	Stash   Kind = "stash"   // Name is its message
	Staged  Kind = "staged"  // the version of the file Name that only the index has
	Objects Kind = "objects" // Hash and Also, which no ref will name; Name describes them
)

// History is a git object that a command would leave unreachable.
type History struct {
	Kind Kind   `json:"kind"`
	Repo string `json:"repo"`
	Name string `json:"name"`
	Hash string `json:"hash"`
	// Also are more objects to save with it.
	Also []string `json:"also,omitempty"`
	// Bases are commits that stay, so what they reach need not be saved.
	Bases []string `json:"bases,omitempty"`
}

func (h History) String() string {
	switch h.Kind {
	case Commits:
		return "commits of " + h.Name
	case Objects:
		return h.Name
	}
	return string(h.Kind) + " " + h.Name
}

// Empty reports whether there is nothing to save.
func (p Plan) Empty() bool { return len(p.Files) == 0 && len(p.History) == 0 }

func (p Plan) size() (files int, bytes int64) {
	for _, f := range p.Files {
		if f.Info != nil && !f.Info.IsDir() {
			files++
			if f.Info.Mode().IsRegular() {
				bytes += f.Info.Size()
			}
		}
	}
	return files, bytes
}
