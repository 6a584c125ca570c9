package board

import (
	"fmt"
	"os"

	"github.com/gofrs/flock"
)

// Dispatcher is the live process that owns a run.
type Dispatcher struct {
	PID int `json:"pid"`
	// Checker is set if it judges the cards itself, as with a checker or a project's check.
	// A worker's verdict and its `complete` then only hand a card over.
	Checker bool `json:"checker"`
}

// Claim makes this process the root's one dispatcher, until it releases the claim
// or dies. It must not be called inside Update.
func (r Root) Claim(checker bool) (release func(), err error) {
	path := r.Path(claimFile)
	held := flock.New(path)
	err = r.Update(func(tx *Tx) error {
		if other := r.Dispatcher(); other != nil {
			return fmt.Errorf("process %d is dispatching this workflow already; `conduit board` shows its run", other.PID)
		}
		if exists(path) {
			_, _ = tx.Status() // reading the status stops the killed dispatcher's timer, and Update saves that
		}
		if err := WriteJSON(path, Dispatcher{PID: os.Getpid(), Checker: checker}); err != nil {
			return err
		}
		return held.Lock()
	})
	release = func() {
		if held.Locked() {
			os.Remove(path)
			held.Close()
		}
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// Dispatcher returns the root's live dispatcher, or nil.
func (r Root) Dispatcher() *Dispatcher {
	probe := flock.New(r.Path(claimFile), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	if free, err := probe.TryRLock(); free || err != nil {
		return nil
	}
	d, err := ReadJSON[Dispatcher](probe.Path())
	if err != nil {
		return nil
	}
	return &d
}

// orphaned reports whether a running card belongs to a dispatcher that was killed. A
// dispatcher that exits normally removes its file before it unlocks it, so an unlocked
// file means a kill.
func (s *Status) orphaned() bool {
	for _, step := range s.Steps {
		if step.State == Running && step.Worker != "" {
			return s.root.Dispatcher() == nil && exists(s.root.Path(claimFile))
		}
	}
	return false
}
