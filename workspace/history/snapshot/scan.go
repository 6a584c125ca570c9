package snapshot

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// scan is one pass over a tracker's root. It first looks at stamps, then reads what has
// changed, and last asks git about each repository.
type scan struct {
	ctx     context.Context
	tracker *Tracker
	started time.Time
	// dirty has the folders to look into. If it is nil, that is all of them.
	dirty      map[string]bool
	reclassify bool

	updates []update
	// undecided are folders that are build output if git ignores them.
	undecided []folder
	// newFiles counts what is new, by top-level folder and under "" in all.
	newFiles     map[string]int
	reposChanged bool
	// copied are the changed files whose content the store had already.
	copied map[*node]bool
	// newDepth counts the new folders, other than the root, that are being listed.
	newDepth int
}

// update is a node that is new, changed or gone.
type update struct {
	path   string
	before *node
	// after is nil for a deletion.
	after *node
	// adopted means that it was there before, and only now enters or leaves the snapshot.
	adopted bool
	unread  bool
}

type folder struct {
	path    string
	node    *node
	adopted bool
	// isNew means that the last snapshot had nothing of what is in it.
	isNew bool
}

func newScan(ctx context.Context, t *Tracker, depth Depth) *scan {
	s := &scan{ctx: ctx, tracker: t, started: time.Now(), newFiles: map[string]int{}, copied: map[*node]bool{}}
	dirty := t.watcher.drain(t.options.Root)
	if depth == Quick {
		s.dirty = dirty
	}
	if depth == Fresh {
		s.reclassify = t.reclassifyNext
		t.reclassifyNext = false
	}
	return s
}

func (s *scan) run() (Changes, error) {
	t := s.tracker
	t.top = s.visit(unix.AT_FDCWD, "", t.options.Root, t.top, false)
	for len(s.undecided) > 0 && s.ctx.Err() == nil {
		s.decideBuildOutput()
	}
	if err := cmp.Or(s.ctx.Err(), s.readFiles()); err != nil {
		return Changes{}, err
	}
	s.noteGapsAndRepos()
	changes, objectsLost, err := s.scanRepos()
	changes.Files = s.fileChanges(objectsLost)
	return changes, err
}

// visit returns the node of what is at a name in an open folder now.
func (s *scan) visit(dirFD int, dir, name string, old *node, adopted bool) *node {
	var st unix.Stat_t
	err := unix.Fstatat(dirFD, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	entry, now, exists := describe(&st)
	if err == nil && exists && !entry.Mode.IsDir() && old != nil && old.stamp == now && old.entry.Modified == entry.Modified {
		return old
	}
	path := filepath.Join(dir, name)
	switch {
	case os.IsPermission(err):
		return s.replace(path, old, &node{entry: Entry{Skipped: Unreadable}}, true)
	case err != nil || !exists:
		return s.replace(path, old, nil, adopted)
	case entry.Mode.IsDir():
		return s.visitFolder(path, old, entry, now, adopted)
	}
	n := s.replace(path, old, &node{entry: entry, stamp: now}, adopted)
	s.updates[len(s.updates)-1].unread = true
	return n
}

// replace notes that a node, with all under it, has given way to another or to nothing.
func (s *scan) replace(path string, old, next *node, adopted bool) *node {
	if old == nil && next == nil {
		return nil
	}
	if old != nil {
		s.dropChildren(path, old, adopted)
	} else {
		s.newFiles[""]++
		s.newFiles[s.topFolder(path)]++
	}
	s.updates = append(s.updates, update{path: path, before: old, after: next, adopted: adopted})
	return next
}

func (s *scan) dropChildren(path string, n *node, adopted bool) {
	for name, child := range n.children {
		s.replace(filepath.Join(path, name), child, nil, adopted)
	}
	n.children = nil
}

func (s *scan) topFolder(path string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(path, s.tracker.options.Root+"/"), "/")
	return "/" + name
}

func (s *scan) visitFolder(path string, old *node, entry Entry, now stamp, adopted bool) *node {
	if old == nil || !old.entry.Mode.IsDir() {
		adopted = adopted || old != nil && old.entry.Skipped == Unreadable
		n := s.replace(path, old, &node{entry: entry, stamp: now}, adopted)
		s.classify(folder{path, n, adopted, true})
		return n
	}
	changed := old.stamp != now
	if changed {
		before := &node{entry: old.entry, stamp: old.stamp}
		entry.Skipped = old.entry.Skipped
		old.entry = entry
		old.stamp = now
		s.updates = append(s.updates, update{path: path, before: before, after: old, adopted: adopted})
	}
	switch skipped := old.entry.Skipped; {
	case skipped == TooMany && changed && !s.reclassify:
		s.tracker.reclassifyNext = true
	case skipped == Unreadable && changed, (skipped == Rebuildable || skipped == TooMany) && s.reclassify:
		s.setSkipped(folder{path: path, node: old}, "")
		s.classify(folder{path, old, true, true})
	case skipped == "" && (changed || s.dirty == nil || s.dirty[path]):
		s.list(folder{path, old, adopted, false})
	}
	return old
}

// setSkipped takes a folder out of the snapshot, or puts it back.
func (s *scan) setSkipped(f folder, why Skip) {
	s.dropChildren(f.path, f.node, true)
	f.node.entry.Skipped = why
	s.updates = append(s.updates, update{path: f.path, before: f.node, after: f.node, adopted: true})
}

// list visits all that is in a folder.
func (s *scan) list(f folder) {
	if s.ctx.Err() != nil {
		return
	}
	s.tracker.watcher.add(f.path) // first, so that no change falls between the two
	dir, err := os.OpenFile(f.path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	var names []string
	if err == nil {
		defer dir.Close()
		names, err = dir.Readdirnames(-1)
	}
	if err != nil && !os.IsNotExist(err) {
		s.setSkipped(f, Unreadable)
		return
	}
	if f.isNew && f.path != s.tracker.options.Root && slices.Contains(names, ".git") && isLinkedWorktree(f.path) {
		s.setSkipped(f, Separate)
		return
	}
	s.visitAll(f, int(dir.Fd()), names)
}

func (s *scan) visitAll(f folder, dirFD int, names []string) {
	if f.node.children == nil {
		f.node.children = make(map[string]*node, len(names))
	}
	if f.isNew && f.path != s.tracker.options.Root {
		s.newDepth++
		defer func() { s.newDepth-- }()
	}
	firstUpdate, newBefore := len(s.updates), s.newFiles[""]
	children, present := f.node.children, 0
	for _, name := range names {
		old := children[name]
		child := s.visit(dirFD, f.path, name, old, f.adopted)
		if child == nil {
			delete(children, name)
			continue
		}
		present++
		if child == old {
			continue
		}
		children[name] = child
		if s.isOverLimit(f.path) {
			s.giveUp(f, firstUpdate, s.newFiles[""]-newBefore)
			return
		}
	}
	if present < len(children) {
		s.dropMissing(f, names)
	}
}

func (s *scan) dropMissing(f folder, names []string) {
	slices.Sort(names)
	for name, child := range f.node.children {
		if _, there := slices.BinarySearch(names, name); !there {
			s.replace(filepath.Join(f.path, name), child, nil, f.adopted)
			delete(f.node.children, name)
		}
	}
}

// isOverLimit reports whether a folder other than the root must be given up.
func (s *scan) isOverLimit(path string) bool {
	limits := s.tracker.options.Limits
	if s.newFiles[""] <= min(limits.FolderFiles, limits.ScanFiles) || path == s.tracker.options.Root {
		return false
	}
	return s.newFiles[s.topFolder(path)] > limits.FolderFiles || s.newFiles[""] > limits.ScanFiles
}

// giveUp takes a folder with too many new files out of the snapshot, and forgets what has
// been found in it. Its new parents are given up too, and the outermost resets the count.
func (s *scan) giveUp(f folder, firstUpdate, newFiles int) {
	s.updates = s.updates[:firstUpdate]
	s.undecided = slices.DeleteFunc(s.undecided, func(other folder) bool { return Name(other.path).Within(f.path) })
	s.setSkipped(f, TooMany)
	if s.newDepth <= 1 {
		s.newFiles[""] -= newFiles
		s.newFiles[s.topFolder(f.path)] -= newFiles
	}
}

// readFiles stores the content of what has changed. If that is over the limit, the
// lightest top-level folders come first, so that source is saved before data.
func (s *scan) readFiles() error {
	limits, store := s.tracker.options.Limits, s.tracker.options.Store
	var unread []update
	weight := map[string]int64{}
	for _, u := range s.updates {
		if u.unread {
			unread = append(unread, u)
			weight[s.topFolder(u.path)] += min(u.after.entry.Size, limits.FileBytes)
		}
	}
	slices.SortStableFunc(unread, func(a, b update) int { return cmp.Compare(weight[s.topFolder(a.path)], weight[s.topFolder(b.path)]) })
	room := limits.ScanBytes
	for _, u := range unread {
		n := u.after
		if n.entry.Size > min(limits.FileBytes, room) {
			n.entry.Skipped = TooLarge
			continue
		}
		room -= n.entry.Size
		sizeBefore := store.Size()
		if err := fill(s.ctx, store, u.path, &n.entry); err != nil {
			return err
		}
		if n.entry.Skipped == Unreadable && u.before != nil && !u.before.entry.IsDir() && isGone(u.path) {
			// It was deleted during the scan. The next one finds that, with the saved content.
			n.entry = u.before.entry
			n.stamp = stamp{}
			continue
		}
		if u.before != nil && store.Size() == sizeBefore {
			s.copied[n] = true
		}
	}
	return nil
}

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return os.IsNotExist(err)
}
