package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := WriteFile(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestRacingUpdatesLoseNothingAndStayPrivate(t *testing.T) {
	doc := Doc[int](filepath.Join(t.TempDir(), "sub", "count.json"))
	var writers sync.WaitGroup
	for range 40 {
		writers.Go(func() {
			if err := doc.Update(func(n *int) error { *n++; return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if n, err := doc.Load(); n != 40 {
		t.Errorf("got %d, %v", n, err)
	}
	for _, path := range []string{string(doc), filepath.Dir(string(doc))} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestACorruptDocumentIsSetAside(t *testing.T) {
	for _, text := range []string{"", `{"version":1,"da`, `{"version":1,"data":"no number"}`} {
		doc := Doc[int](filepath.Join(t.TempDir(), "n.json"))
		write(t, string(doc), text)
		_, err := doc.Load()
		corrupt, ok := errors.AsType[*CorruptError](err)
		if !ok || read(t, corrupt.MovedTo) != text {
			t.Fatalf("%q gave %v", text, err)
		}
		if _, err := doc.Load(); err != nil {
			t.Errorf("and then %v", err)
		}
	}
}

func TestSavingSetsAsideEachDamagedDocument(t *testing.T) {
	doc := Doc[int](filepath.Join(t.TempDir(), "n.json"))
	synctest.Test(t, func(t *testing.T) { // so that all of it falls in one millisecond
		for _, text := range []string{"one", "two"} {
			write(t, string(doc), text)
			if err := doc.Save(1); err != nil {
				t.Fatal(err)
			}
		}
	})
	if kept, _ := filepath.Glob(string(doc) + asideMark + "*"); len(kept) != 2 || read(t, kept[0])+read(t, kept[1]) != "onetwo" {
		t.Errorf("what is kept is %q", kept)
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	const text = `{"version":2,"data":"another shape"}`
	path := filepath.Join(t.TempDir(), "n.json")
	write(t, path, text)
	if err := Doc[int](path).Update(func(*int) error { return nil }); !errors.Is(err, ErrNewer) || read(t, path) != text {
		t.Errorf("a document gave %v", err)
	}
	if saved, removed := Doc[int](path).Save(1), Doc[int](path).Remove(); saved == nil || removed == nil || read(t, path) != text {
		t.Errorf("saving gave %v, and removing %v", saved, removed)
	}
	if _, err := Log[int](path).Last(1); !errors.Is(err, ErrNewer) {
		t.Errorf("a log gave %v", err)
	}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	log := Log[int](filepath.Join(t.TempDir(), "n.jsonl"))
	write(t, string(log), `{"version":1,"data":1}`+"\n"+`{"version":1,"da`)
	if err := log.Append(3); err != nil {
		t.Fatal(err)
	}
	if got, err := log.Last(5); !slices.Equal(got, []int{1, 3}) {
		t.Errorf("got %v, %v", got, err)
	}
}
