package preview

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"conduit/internal/textfmt"
	"conduit/workspace/history"
	"conduit/workspace/history/snapshot"
)

// Damage is what a command would destroy. It is a forecast, for a person or for package
// harmless to go by. What an undo restores comes from snapshots, and not from here.
type Damage struct {
	// Text is a few lines for the person who decides.
	Text string

	Files []File
	Refs  []Ref
	// Scope is what to save beyond the checkout's snapshot.
	Scope history.Scope

	// Gaps say what it changes that no snapshot has, such as a database.
	Gaps []string
	// Unlisted means that it changes local files that cannot be named beforehand.
	Unlisted bool
	// Unfinished means that the count was given up.
	Unfinished bool
	// DeletesHistory means that the snapshots would go too.
	DeletesHistory bool
	// Unsure means that the command itself is likely to change what was counted.
	// Provisional means that it could.
	Unsure, Provisional bool
}

// File is a path whose present content would be lost.
type File struct {
	// Path is absolute, and has no link before its last name.
	Path string
	// Info is nil if nothing is there, as for a deletion that git would take back.
	Info fs.FileInfo
	// Blobs is nil if it is deleted. Otherwise git replaces it with the first, and any second
	// is a staged version that goes too. An empty one is no file.
	Blobs []string
	// Committed means that a deleted file is in the last commit of a repository that stays.
	Committed bool
}

// RefKind is a way to lose commits.
type RefKind int

// The kinds.
const (
	DeletedBranch RefKind = iota
	DroppedStash
	// ResetBranch is moved back to Base.
	ResetBranch
	// PushedOver is a remote's branch.
	PushedOver
)

// Ref is a branch or a stash that would lose commits.
type Ref struct {
	Kind RefKind
	// Repo is the top of the checkout, and Name is the ref's full name or the stash's commit.
	Repo, Name string
	// Commit is where it is now, and Base a commit under it that stays.
	Commit, Base string
	// Changed has the files that differ between the two, each with its blob in Base.
	Changed map[string]string
	// Note says how to get a remote's commits back.
	Note string
	// OnlyOwnLease means that a push is --force-with-lease, to a branch other than the
	// default, and drops no commit of anyone but the user.
	OnlyOwnLease bool
}

// IsLocal reports whether there may be anything to save.
func (d Damage) IsLocal() bool {
	return len(d.Files)+len(d.Refs)+len(d.Scope.Repos) > 0 || d.Unlisted || d.Unfinished || d.Unsure || d.Provisional
}

// Objects are the commits to save that no local ref shows to be lost.
func (d Damage) Objects() (objects []history.Objects) {
	for _, ref := range d.Refs {
		if ref.Kind != PushedOver || ref.Commit == "" {
			continue
		}
		revisions := []string{ref.Commit}
		if ref.Base != "" {
			revisions = append(revisions, "^"+ref.Base)
		}
		objects = append(objects, history.Objects{Repo: ref.Repo, Revisions: revisions, Name: "commits of " + ref.Name, Note: ref.Note})
	}
	return objects
}

// Promise is what a gate says about undo. It starts with Yes, Partly, Maybe, No or Nothing.
type Promise string

// Promise says how much of the damage a snapshot would take back. Without a snapshot of the
// checkout, only what the command names is saved.
func (d Damage) Promise(checkoutIsSaved bool) Promise {
	gaps := d.Gaps
	if d.IsOverLimit() {
		gaps = append(gaps, "not what is over the limit of "+textfmt.ByteSize(snapshot.Deep.ScanBytes))
	}
	switch {
	case d.Unlisted && checkoutIsSaved:
		gaps = append(gaps, "not what it may change outside the checkout, or in build output")
	case d.Unlisted:
		gaps = append(gaps, "not the files that it does not name")
	}
	why := strings.Join(gaps, "; ")
	savesSome := len(d.Files) > 0 || d.Unlisted && checkoutIsSaved || len(d.Refs) > len(d.pushes())
	switch {
	case d.DeletesHistory:
		return No("it deletes Conduit's own state, where the snapshot is kept")
	case d.Unfinished:
		return "Maybe: it could not all be counted; an approval saves what it can, and names the rest"
	case why != "" && savesSome:
		return Partly(why)
	case why != "":
		return No(why)
	case !d.IsLocal():
		return "Nothing to save"
	}
	promise := fmt.Sprintf("Yes: saved first, and `conduit undo` restores it for %d days", history.KeepContent/(24*time.Hour))
	if slices.ContainsFunc(d.Files, File.mayBeBulky) {
		promise += "; large files and build output only while there is room"
	}
	return Promise(promise)
}

func (f File) mayBeBulky() bool {
	return f.Info != nil && f.Info.Size() > snapshot.BulkyBytes || f.Blobs == nil && !f.Committed && snapshot.MayBeBuildOutput(f.Path)
}

// IsOverLimit reports whether its files are more than one save takes.
func (d Damage) IsOverLimit() bool {
	var bytes int64
	for _, f := range d.Files {
		if f.Info != nil {
			bytes += f.Info.Size()
		}
	}
	return bytes > snapshot.Deep.ScanBytes
}

func (d Damage) pushes() (pushes []Ref) {
	for _, ref := range d.Refs {
		if ref.Kind == PushedOver {
			pushes = append(pushes, ref)
		}
	}
	return pushes
}

// Partly is the promise for a command of whose damage some cannot be saved.
func Partly(but string) Promise {
	return Promise("Partly: saved first, but " + textfmt.VisibleLine(but))
}

// No is the promise for a command whose damage cannot be saved.
func No(why string) Promise { return Promise("No: " + textfmt.VisibleLine(why)) }

// Keeps reports whether p is as good as what was promised earlier.
func (p Promise) Keeps(earlier Promise) bool { return p.strength() >= earlier.strength() }

func (p Promise) strength() int {
	switch word, _, _ := strings.Cut(string(p), ":"); word {
	case "Yes", "Nothing to save":
		return 2
	case "Partly":
		return 1
	}
	return 0
}
