package worktree

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"conduit/internal/api"
)

func TestStateFindsConflictsInUncommittedWorkAndWritesNothing(t *testing.T) {
	f := newFixture(t)
	f.commit(f.repo, "long.txt", "1\n2\n3\n4\n5\n6\n7\n")
	scratch := Scratch(filepath.Join(t.TempDir(), `a:"b`))
	stateWith := func(name, text string) State {
		made, err := f.Create(t.Context(), Request{Project: f.project, Dir: f.repo, Name: name})
		f.check(err)
		f.write(made.Dir, "long.txt", text)
		f.write(made.Dir, "new-"+name, "x\n")
		objects := f.runGit(f.repo, "count-objects")
		state, err := scratch.StateOf(t.Context(), made.Tree)
		f.check(err)
		if now := f.runGit(f.repo, "count-objects"); now != objects {
			t.Errorf("the repository went from %s to %s", objects, now)
		}
		return state
	}
	top, bottom, rival := stateWith("top", "a\n2\n3\n4\n5\n6\n7\n"), stateWith("bottom", "1\n2\n3\n4\n5\n6\nz\n"), stateWith("rival", "b\n2\n3\n4\n5\n6\n7\n")
	if top.Changes != (api.Changes{Files: 2, Added: 2, Removed: 1}) {
		t.Errorf("the changes are %+v", top.Changes)
	}
	for other, want := range map[*State][]string{&bottom: nil, &rival: {"long.txt"}} {
		if got, err := scratch.Conflicts(t.Context(), top, *other); err != nil || !slices.Equal(got, want) {
			t.Errorf("with %s the conflicts are %q (%v), want %q", other.Tree.Branch, got, err, want)
		}
	}

	f.commit(f.repo, "long.txt", "main\n2\n3\n4\n5\n6\n7\n")
	for state, want := range map[*State]string{&top: "[long.txt]", &bottom: "[]"} {
		now, err := scratch.StateOf(t.Context(), state.Tree)
		if err != nil || fmt.Sprint(now.TargetConflicts) != want || now.Commit != state.Commit {
			t.Errorf("%s is now %+v (%v)", state.Tree.Branch, now, err)
		}
	}
}
