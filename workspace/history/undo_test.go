package history

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"conduit/internal/api"
	"conduit/store"
	"conduit/workspace/history/historytest"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// folder makes the named files, each holding its name, and plans to delete them all.
func folder(tb testing.TB, names ...string) (s Store, dir string, p Plan) {
	tb.Helper()
	root := must(filepath.EvalSymlinks(tb.TempDir()))
	dir = root + "/work"
	for _, name := range names {
		check(os.MkdirAll(filepath.Dir(dir+"/"+name), 0o750))
		check(os.WriteFile(dir+"/"+name, []byte(name), 0o640))
	}
	check(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		p.Files = append(p.Files, File{Path: path, Info: info})
		return err
	}))
	return In(store.Under(root)), dir, p
}

func TestNewerWorkIsSkippedUntilItIsMovedAside(t *testing.T) {
	names := []string{"a", "sub/b", "sub/c"}
	if runtime.GOOS == "linux" {
		names = append(names, "not utf-8 \xff")
	}
	s, dir, plan := folder(t, names...)
	before, elsewhere := historytest.Snapshot(t, dir, true), t.TempDir()
	must(s.Save(t.Context(), plan, api.Saved{ID: "7", Dir: dir}))
	check(os.RemoveAll(dir))
	check(os.Mkdir(dir, 0o750))
	check(os.WriteFile(dir+"/a", []byte("b"), 0o640))
	check(os.Symlink(elsewhere, dir+"/sub"))

	first := must(s.Restore(t.Context(), "7"))
	if len(first.Skipped) != 4 || first.Skipped[0] != (api.Skipped{Name: "a", Reason: errNewer.Error()}) {
		t.Errorf("skipped %v", first.Skipped)
	}
	if string(must(os.ReadFile(dir+"/a"))) != "b" || len(must(os.ReadDir(elsewhere))) > 0 || !must(s.List())[0].Undone.IsZero() {
		t.Error("newer work was overwritten, a link was followed, or it counts as undone")
	}
	check(os.Remove(dir + "/a"))
	check(os.Remove(dir + "/sub"))
	must(s.Restore(t.Context(), "7"))
	if diff := cmp.Diff(before, historytest.Snapshot(t, dir, true)); diff != "" {
		t.Error(diff)
	}

	check(os.WriteFile(dir+"/a", []byte("edited in place"), 0o640))
	check(os.Remove(dir + "/a"))
	must(s.Restore(t.Context(), "7"))
	if got := string(must(os.ReadFile(dir + "/a"))); got != "a" {
		t.Errorf("an edit of a restored file reached the copy: %q", got)
	}
}

func TestAWriteThroughTheLinkIsOwnedUpTo(t *testing.T) {
	s, dir, plan := folder(t, "log")
	must(s.Save(t.Context(), plan, api.Saved{ID: "1", Dir: dir}))
	check(os.WriteFile(dir+"/log", []byte("longer"), 0o640))
	check(os.RemoveAll(dir))
	if notes := must(s.Restore(t.Context(), "1")).Notes; len(notes) != 1 || !strings.Contains(notes[0], "log was written to") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestAFailedSaveLeavesNothing(t *testing.T) {
	s, dir, plan := folder(t, "a")
	plan.History = []History{{Kind: Branch, Repo: dir + "/missing", Hash: "1234"}}
	if _, err := s.Save(t.Context(), plan, api.Saved{ID: "1"}); err == nil || len(must(os.ReadDir(s.dir))) > 0 {
		t.Errorf("the error is %v, and the store holds %v", err, must(os.ReadDir(s.dir)))
	}
}

func TestLimits(t *testing.T) {
	s, dir, plan := folder(t, "a")
	for i, l := range []struct {
		age  time.Duration
		size int64
	}{{time.Minute, MaxBytes}, {time.Hour, MaxBytes}, {2 * time.Hour, MaxBytes}} {
		c := must(s.Save(t.Context(), plan, api.Saved{ID: strconv.Itoa(i)}))
		check(c.labelFile().Update(func(saved *label) error {
			saved.Size, saved.Saved.Time = l.size, time.Now().Add(-l.age)
			return nil
		}))
	}
	kept := func() (ids []string) {
		s.Prune()
		for _, saved := range must(s.List()) {
			ids = append(ids, saved.ID)
		}
		return ids
	}
	if ids := kept(); !slices.Equal(ids, []string{"0", "1"}) {
		t.Errorf("past the total size, %v are kept", ids)
	}
	check(must(s.find("1")).labelFile().Update(func(l *label) error { l.Saved.Expires = time.Now(); return nil }))
	if ids := kept(); !slices.Equal(ids, []string{"0"}) {
		t.Errorf("past the age, %v are kept", ids)
	}
	if mode := must(os.Stat(string(must(s.find("0")).Copy))).Mode().Perm(); mode != store.DirMode {
		t.Errorf("a copy's mode is %v", mode)
	}

	check(os.Truncate(dir+"/a", MaxBytes+1))
	plan.Files[1].Info = must(os.Stat(dir + "/a"))
	if promise := s.Promise(plan); promise != "No: it is over the limit of 2 GB" {
		t.Errorf("the promise is %q", promise)
	}
}

func BenchmarkSaving10000Files(b *testing.B) {
	var names []string
	for i := range 10_000 {
		names = append(names, strconv.Itoa(i/100)+"/"+strconv.Itoa(i))
	}
	s, _, plan := folder(b, names...)
	for b.Loop() {
		must(s.Save(b.Context(), plan, api.Saved{ID: "1"}))
	}
}
