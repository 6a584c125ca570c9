package snapshot

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/workspace/history/content"
)

// Limits say how much a snapshot takes in. What is past one is named as a Gap.
type Limits struct {
	// FileBytes is for one file, and ScanBytes for all that is new to one scan.
	FileBytes, ScanBytes int64
	// FolderFiles is for what is new in one top-level folder, and ScanFiles for all of them.
	FolderFiles, ScanFiles int
}

// The limits for a checkout, and for what a command names as something to destroy.
var (
	Usual = Limits{FileBytes: 100_000_000, ScanBytes: 1_000_000_000, FolderFiles: 100_000, ScanFiles: 250_000}
	Deep  = Limits{FileBytes: 2_000_000_000, ScanBytes: 2_000_000_000, FolderFiles: 200_000, ScanFiles: 200_000}
)

// Options describe a tracker.
type Options struct {
	// Root is an absolute path with no link before its last name. It may be a file, or missing.
	Root  string
	Store *content.Store
	// StateFile keeps the latest snapshot for the next server.
	StateFile string
	Limits    Limits
	// Exclude are folders that are never looked into.
	Exclude []string
	// Watch has the kernel report changes, where it can, so that a quick scan is cheap.
	Watch bool
	// Rebuildable says that the root is build output, which is then taken in like any other folder.
	Rebuildable bool
}

// Tracker is the latest snapshot of one root. It is not safe for concurrent use.
type Tracker struct {
	options Options
	watcher *watcher
	state   stateFile

	// loaded means that top and repos are what the state file has, and known that this is a snapshot.
	loaded, known bool
	top           *node
	repos         map[string]repoState
	scannedAt     time.Time
	// gaps has why each path is left out, for those that the person should know of.
	gaps map[string]Skip
	// reclassifyNext means that the ignore rules, or a folder that was given up, have changed.
	reclassifyNext bool
}

type node struct {
	entry Entry
	// stamp has no time if the file is to be read again.
	stamp    stamp
	children map[string]*node
}

// NewTracker returns a tracker that goes on from its state file, if that is there.
func NewTracker(options Options) *Tracker {
	return &Tracker{options: options, state: stateFile{path: options.StateFile}}
}

// Root is the path that is tracked.
func (t *Tracker) Root() string { return t.options.Root }

// Depth says how much a scan looks at.
type Depth int

// The depths.
const (
	// Quick looks only where the kernel has reported a change. Without a watch it is Full.
	Quick Depth = iota
	// Full looks at every file's stamp.
	Full
	// Fresh is Full, and also applies any change to the ignore rules. It is for a moment
	// at which no agent is at work, since what it adopts counts as no change.
	Fresh
)

// Scan takes a snapshot, and gives record the changes since the last. The first has none.
// The snapshot counts only once record has accepted them, so a failure or a kill loses none.
func (t *Tracker) Scan(ctx context.Context, depth Depth, record func(Changes) error) error {
	if !t.loaded {
		t.load()
		depth = max(depth, Full)
	}
	s := newScan(ctx, t, depth)
	changes, err := s.run()
	if err == nil && t.known && !changes.Empty() {
		err = record(changes)
	}
	if err == nil {
		t.known = true
		t.scannedAt = s.started
		err = t.state.save(t, s.updates, s.reposChanged)
	}
	t.loaded = err == nil // or else the next scan starts again from the state file
	return err
}

// Close gives back the watch and the memory. The tracker can still be used.
func (t *Tracker) Close() {
	t.watcher.close()
	*t = *NewTracker(t.options)
}

// Gaps lists what the snapshot lacks, and the person would expect it to have.
func (t *Tracker) Gaps() (gaps []Gap) {
	for path, why := range t.gaps {
		gaps = append(gaps, Gap{path, why})
	}
	slices.SortFunc(gaps, func(a, b Gap) int { return strings.Compare(a.Path, b.Path) })
	return gaps
}

// LeftOut lists what the snapshot lacks of a path under the root, build output included.
func (t *Tracker) LeftOut(path string) (gaps []Gap) {
	n, at := t.top, t.options.Root
	for name := range strings.FieldsFuncSeq(strings.TrimPrefix(path, at), func(r rune) bool { return r == '/' }) {
		if n != nil && n.entry.Skipped != "" {
			return []Gap{{path, n.entry.Skipped}}
		}
		if n != nil {
			n = n.children[name]
		}
	}
	n.walk(path, func(path string, n *node) {
		if n.entry.Skipped != "" {
			gaps = append(gaps, Gap{path, n.entry.Skipped})
		}
	})
	return gaps
}

// walk visits a node and all under it, parents first.
func (n *node) walk(path string, visit func(path string, n *node)) {
	if n == nil {
		return
	}
	visit(path, n)
	for name, child := range n.children {
		child.walk(filepath.Join(path, name), visit)
	}
}
