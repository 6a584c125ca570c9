package snapshot

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"conduit/store"
	"conduit/workspace/history/content"
)

// stateFile keeps a tracker's snapshot as a run of frames, each with a length and a
// checksum. The first has every node, and each later one a scan's updates. A kill can only
// cut the last frame off. If the file is lost, the next scan is a first one.
type stateFile struct {
	path string
	// first and size are the lengths of the first frame and of all, in bytes.
	first, size int64
}

type frame struct {
	ScannedAt int64
	Nodes     []nodeRecord
	// Repos replaces the earlier ones, if HasRepos is set.
	HasRepos bool
	Repos    map[string]repoState
}

type nodeRecord struct {
	// Path starts from the root.
	Path    string
	Deleted bool
	Mode    uint32
	Size    int64
	Content []byte
	Mtime   int64
	Link    uint64
	Skipped Skip
	Stamp   stamp
}

func recordOf(path string, n *node) nodeRecord {
	if n == nil {
		return nodeRecord{Path: path, Deleted: true}
	}
	e := &n.entry
	return nodeRecord{Path: path, Mode: uint32(e.Mode), Size: e.Size, Content: e.Content[:], Mtime: e.Modified, Link: e.Link, Skipped: e.Skipped, Stamp: n.stamp}
}

func (f *stateFile) save(t *Tracker, updates []update, reposChanged bool) error {
	next := frame{ScannedAt: t.scannedAt.UnixNano(), HasRepos: reposChanged}
	rewrite := f.size == 0 || f.size > 2*f.first+64<<10
	switch {
	case rewrite:
		next.HasRepos = true
		t.top.walk(t.options.Root, func(path string, n *node) { next.Nodes = append(next.Nodes, recordOf(path[len(t.options.Root):], n)) })
	case len(updates) == 0 && !reposChanged:
		return nil
	default:
		for _, u := range updates {
			next.Nodes = append(next.Nodes, recordOf(u.path[len(t.options.Root):], u.after))
		}
	}
	if next.HasRepos {
		next.Repos = t.repos
	}
	encoded := bytes.NewBuffer(make([]byte, 8))
	if err := gob.NewEncoder(encoded).Encode(next); err != nil {
		return err
	}
	data := encoded.Bytes()
	binary.BigEndian.PutUint32(data, uint32(len(data)-8))
	binary.BigEndian.PutUint32(data[4:], crc32.ChecksumIEEE(data[8:]))
	if rewrite {
		*f = stateFile{path: f.path, first: int64(len(data)), size: int64(len(data))}
		return store.WriteFile(f.path, data)
	}
	return f.append(data)
}

func (f *stateFile) append(data []byte) error {
	file, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteAt(data, f.size)
	f.size += int64(len(data))
	return err
}

// load reads the state file, up to any frame that is cut off.
func (t *Tracker) load() {
	t.Close()
	t.repos = map[string]repoState{}
	t.gaps = map[string]Skip{}
	if t.options.Watch {
		t.watcher = newWatcher()
	}
	data, _ := os.ReadFile(t.state.path)
	for len(data) >= 8 {
		end := 8 + int(binary.BigEndian.Uint32(data))
		var next frame
		if end > len(data) || crc32.ChecksumIEEE(data[8:end]) != binary.BigEndian.Uint32(data[4:]) || gob.NewDecoder(bytes.NewReader(data[8:end])).Decode(&next) != nil {
			break
		}
		t.applyFrame(next)
		data = data[end:]
		t.state.size += int64(end)
		if t.state.first == 0 {
			t.state.first = t.state.size
		}
	}
	t.top.walk(t.options.Root, func(path string, n *node) {
		t.noteGap(path, n)
		if n.entry.Content != (content.ID{}) && !t.options.Store.Has(n.entry.Content) {
			n.stamp.Changed = 0
		}
	})
}

func (t *Tracker) applyFrame(f frame) {
	t.known = true
	t.scannedAt = time.Unix(0, f.ScannedAt)
	if f.HasRepos {
		clear(t.repos)
		maps.Copy(t.repos, f.Repos)
	}
	for _, r := range f.Nodes {
		if r.Path == "" {
			t.top = r.node(t.top)
			continue
		}
		parent := t.top
		dir, name := filepath.Split(r.Path)
		for folder := range strings.FieldsFuncSeq(dir, func(c rune) bool { return c == '/' }) {
			if parent != nil {
				parent = parent.children[folder]
			}
		}
		switch {
		case parent == nil:
		case r.Deleted:
			delete(parent.children, name)
		case parent.children == nil:
			parent.children = map[string]*node{name: r.node(nil)}
		default:
			parent.children[name] = r.node(parent.children[name])
		}
	}
}

// node returns the record's node, with the children of the one that it replaces.
func (r nodeRecord) node(old *node) *node {
	if r.Deleted {
		return nil
	}
	n := &node{stamp: r.Stamp, entry: Entry{Mode: os.FileMode(r.Mode), Size: r.Size, Modified: r.Mtime, Link: r.Link, Skipped: r.Skipped}}
	copy(n.entry.Content[:], r.Content)
	if old != nil && n.entry.Mode.IsDir() && n.entry.Skipped == "" {
		n.children = old.children
	}
	return n
}

// Contents gives keep all the content of the snapshot in a state file.
func Contents(stateFile string, store *content.Store, keep func(content.ID)) {
	t := NewTracker(Options{StateFile: stateFile, Store: store})
	t.load()
	t.top.walk("", func(_ string, n *node) { keep(n.entry.Content) })
	for _, repo := range t.repos {
		keep(repo.Index)
	}
}
