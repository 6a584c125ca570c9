// Package dirwatch watches directories with fsnotify, within a budget of descriptors.
//
// On macOS fsnotify holds a descriptor for a watched directory, for each entry in it, and
// for each entry that is made later. Unchecked, one large project would leave the process
// none for its panes and clients. On Linux a watch takes none, and nothing is counted.
package dirwatch

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// ErrTooManyFiles means that a directory is not watched, or no longer, as the budget is spent.
var ErrTooManyFiles = errors.New("there are too many files to watch")

// The process's budgets are apart, so that large trees leave room for what must be watched.
var (
	// Trees is for whole checkouts.
	Trees = sync.OnceValue(systemBudget)
	// Folders is for the few directories on which a feature depends.
	Folders = sync.OnceValue(systemBudget)
)

// Budget is a number of descriptors that watchers share. A nil one has no limit.
type Budget struct {
	mu   sync.Mutex
	left int
}

// NewBudget returns a budget of so many descriptors.
func NewBudget(descriptors int) *Budget { return &Budget{left: descriptors} }

// systemBudget is a quarter of what the process may open. It is capped, since macOS also
// has one table of open files for all processes.
func systemBudget() *Budget {
	if runtime.GOOS == "linux" {
		return nil
	}
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // it fails only for an unknown resource
	return NewBudget(int(min(limit.Cur/4, 10_000)))
}

// spend takes descriptors if there are enough, or with a negative number gives them back.
func (b *Budget) spend(descriptors int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if descriptors > b.left {
		return false
	}
	b.left -= descriptors
	return true
}

// Watcher reports changes to the entries of directories.
type Watcher struct {
	// Events and Errors must both be read. After an error, events have been lost.
	Events <-chan fsnotify.Event
	Errors <-chan error

	budget *Budget
	closed chan struct{}

	mu    sync.Mutex
	inner *fsnotify.Watcher
	// dirs and held are what inner watches and costs, if there is a budget.
	dirs map[string]bool
	held int
}

// New returns a watcher that spends from budget.
func New(budget *Budget) (*Watcher, error) {
	inner, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{Events: inner.Events, Errors: inner.Errors, budget: budget, closed: make(chan struct{}), inner: inner, dirs: map[string]bool{}}
	if budget != nil {
		events, errs := make(chan fsnotify.Event), make(chan error)
		w.Events, w.Errors = events, errs
		go w.forward(events, errs)
	}
	return w, nil
}

// Add watches a directory, if it is not watched already.
func (w *Watcher) Add(dir string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.add(dir)
}

func (w *Watcher) add(dir string) error {
	if w.budget == nil || w.dirs[dir] {
		return w.inner.Add(dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if !w.hold(1 + len(entries)) {
		return ErrTooManyFiles
	}
	if err := w.inner.Add(dir); err != nil {
		w.hold(-1 - len(entries))
		return err
	}
	w.dirs[dir] = true
	return nil
}

// Len is the number of directories that are watched.
func (w *Watcher) Len() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.inner.WatchList())
}

// Close ends all watches, and closes Events and Errors.
func (w *Watcher) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	close(w.closed)
	w.release()
}

func (w *Watcher) release() {
	w.inner.Close()
	if w.budget != nil {
		w.hold(-w.held)
	}
}

func (w *Watcher) hold(descriptors int) bool {
	affordable := w.budget.spend(descriptors)
	if affordable {
		w.held += descriptors
	}
	return affordable
}

// forward passes events on, and counts the entries that come and go. Only it replaces inner.
func (w *Watcher) forward(events chan<- fsnotify.Event, errs chan<- error) {
	defer close(events)
	defer close(errs)
	for {
		var err error
		select {
		case event, open := <-w.inner.Events:
			if !open {
				return
			}
			err = w.count(event)
			send(events, event, w.closed)
		case err = <-w.inner.Errors:
		}
		if err != nil {
			send(errs, err, w.closed)
		}
	}
}

func send[T any](to chan<- T, value T, closed <-chan struct{}) {
	select {
	case to <- value:
	case <-closed:
	}
}

func (w *Watcher) count(event fsnotify.Event) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	select {
	case <-w.closed:
		return nil
	default:
	}
	if event.Has(fsnotify.Remove | fsnotify.Rename) {
		delete(w.dirs, event.Name)
		w.hold(-min(1, w.held))
	}
	if !event.Has(fsnotify.Create) || w.hold(1) {
		return nil
	}
	return errors.Join(ErrTooManyFiles, w.startOver())
}

// startOver watches again the directories that still fit. Removing the one that has grown
// would not do: fsnotify goes on to open every entry that it has listed.
func (w *Watcher) startOver() error {
	w.release()
	inner, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	w.inner = inner
	before := w.dirs
	w.dirs = map[string]bool{}
	for dir := range before {
		_ = w.add(dir) // the caller is told that some are left out
	}
	return nil
}
