package revert

import (
	"os"
	"path/filepath"
	"testing"

	"conduit/workspace/history/content"
	"conduit/workspace/history/snapshot"
)

func TestApplyCanBeRepeatedAndSparesANewerFile(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	store, err := content.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	id, err := store.PutBytes([]byte("old"))
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(root+"/newer", []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	old := &snapshot.Entry{Mode: 0o640, Size: 3, Content: id}
	plan := snapshot.Changes{Files: []snapshot.FileChange{{Path: snapshot.Name(root + "/in/gone"), After: old}, {Path: snapshot.Name(root + "/newer"), After: old}}}
	for range 2 {
		skipped := Apply(t.Context(), store, plan, "id")
		gone, _ := os.ReadFile(root + "/in/gone")
		newer, _ := os.ReadFile(root + "/newer")
		if len(skipped) != 1 || string(gone) != "old" || string(newer) != "mine" {
			t.Errorf("it skipped %+v, and left %q and %q", skipped, gone, newer)
		}
	}
}
