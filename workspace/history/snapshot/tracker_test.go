package snapshot

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"conduit/workspace/history/content"
)

func TestChangeIsFoundAgainUntilItIsRecorded(t *testing.T) {
	root, state := t.TempDir(), t.TempDir()
	store, err := content.Open(state + "/content")
	if err != nil {
		t.Fatal(err)
	}
	tracker := NewTracker(Options{Root: root, Store: store, StateFile: state + "/state", Limits: Usual, Watch: true})
	defer tracker.Close()
	scan := func(outcome error) (found int) {
		_ = tracker.Scan(t.Context(), Quick, func(c Changes) error {
			found = len(c.ByPath()[Name(filepath.Join(root, "a"))])
			return outcome
		})
		return found
	}
	scan(nil)
	if err := os.WriteFile(root+"/a", []byte("new"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := [3]int{scan(errors.New("the disk is full")), scan(nil), scan(nil)}; got != [3]int{1, 1, 0} {
		t.Errorf("the scans found %v", got)
	}
}

func TestFileThatIsDeletedDuringAScanKeepsItsSavedContent(t *testing.T) {
	root, state := t.TempDir(), t.TempDir()
	store, err := content.Open(state + "/content")
	if err != nil {
		t.Fatal(err)
	}
	saved := Entry{Mode: 0o600, Size: 3, Content: content.ID{1}}
	seen := &node{entry: Entry{Mode: 0o600, Size: 3}}
	s := newScan(t.Context(), NewTracker(Options{Root: root, Store: store, Limits: Usual}), Full)
	s.updates = []update{{path: root + "/gone", before: &node{entry: saved}, after: seen, unread: true}}
	if err := s.readFiles(); err != nil || seen.entry != saved {
		t.Errorf("the entry is %+v, with %v", seen.entry, err)
	}
}
