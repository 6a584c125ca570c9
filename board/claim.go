package board

import (
	"fmt"
	"os"

	"github.com/gofrs/flock"
)

// Dispatcher is the live process that owns a run.
type Dispatcher struct {
	PID int `json:"pid"`
	// Checker is set if it has an independent checker. A worker's verdict and
	// its `complete` then only hand a card over.
	Checker bool `json:"checker"`
}

// Claim makes this process the root's one dispatcher, until it releases the claim
// or dies. It must not be called inside Update.
func (r Root) Claim(checker bool) (release func(), err error) {
	path := r.Path(claimFile)
	held := flock.New(path)
	err = r.Update(func(*Tx) error {
		if other := r.Dispatcher(); other != nil {
			return fmt.Errorf("process %d is dispatching this workflow already; `conduit board` shows its run", other.PID)
		}
		if err := WriteJSON(path, Dispatcher{PID: os.Getpid(), Checker: checker}); err != nil {
			return err
		}
		return held.Lock()
	})
	if err != nil {
		return nil, err
	}
	return func() {
		if held.Locked() {
			os.Remove(path)
			held.Close()
		}
	}, nil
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
