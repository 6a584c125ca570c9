package diff

import (
	"slices"
	"testing"

	"conduit/internal/api"
	"conduit/workspace/history/content"
	"conduit/workspace/history/snapshot"
)

func TestOfJoinsAFilesChangesAndLeavesOutWhatIsUnmade(t *testing.T) {
	store, err := content.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	file := func(text string) *snapshot.Entry {
		id, err := store.PutBytes([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return &snapshot.Entry{Mode: 0o644, Size: int64(len(text)), Content: id}
	}
	one, two, three := file("one\n"), file("two\n"), file("three\n")
	files := Of(store, "/shop", snapshot.Changes{Files: []snapshot.FileChange{
		{Path: "/shop/a", Before: one, After: two},
		{Path: "/shop/a", Before: two, After: three},
		{Path: "/shop/b", After: one},
		{Path: "/shop/b", Before: one},
		{Path: "/shop/c", After: file("\x00")},
	}})
	if len(files) != 2 || files[0].Path != "a" || !slices.Equal(files[0].Hunks[0].Lines, []string{"-one", "+three"}) || files[1].Note != "binary" {
		t.Errorf("the diff is %+v", files)
	}
}

func TestCompareLinesNumbersAHunkThatFollowsOneOfTwoEdits(t *testing.T) {
	const before = "a\nb\nc\nd\ne\nf\ng\nh\ni\n"
	const after = "A\nb\nC\nC\nd\ne\nf\ng\nh\nI\n"
	var f api.FileDiff
	CompareLines(&f, before, after, 1)
	if len(f.Hunks) != 2 || f.Hunks[1].Header != "@@ -8,2 +9,2 @@" {
		t.Errorf("the hunks are %+v", f.Hunks)
	}
}
