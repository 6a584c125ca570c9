package dirwatch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func write(t *testing.T, dir string, names ...int) string {
	t.Helper()
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(name)), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func watch(t *testing.T, budget *Budget, dirs ...string) *Watcher {
	t.Helper()
	w, err := New(budget)
	for _, dir := range dirs {
		err = errors.Join(err, w.Add(dir))
	}
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestBudgetCountsEntriesAndIsShared(t *testing.T) {
	budget, dir := NewBudget(6), write(t, t.TempDir(), 1, 2, 3)
	first, second := watch(t, budget, dir, dir), watch(t, budget)
	defer second.Close()
	if err := second.Add(dir); !errors.Is(err, ErrTooManyFiles) {
		t.Fatalf("eight descriptors of six gave %v", err)
	}
	first.Close()
	if err := second.Add(dir); err != nil {
		t.Fatalf("after the first has closed: %v", err)
	}
}

func TestDirectoryThatOutgrowsTheBudgetIsDroppedAndTheRestGoOn(t *testing.T) {
	growing, small := t.TempDir(), t.TempDir()
	w := watch(t, NewBudget(5), growing, small)
	defer w.Close()
	write(t, growing, 1, 2, 3, 4, 5, 6, 7, 8)
	for err := error(nil); !errors.Is(err, ErrTooManyFiles); {
		select {
		case <-w.Events:
		case err = <-w.Errors:
		}
	}
	write(t, small, 1)
	if event := <-w.Events; filepath.Dir(event.Name) != small || w.Len() != 1 {
		t.Errorf("the next event is %v, with %d directories watched", event, w.Len())
	}
}
