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
