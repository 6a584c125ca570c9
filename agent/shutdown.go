package agent

import (
	"cmp"
	"context"
	"sync"
)

// StopAll ends every agent at once, to be resumed another time.
func (f *Fleet) StopAll(ctx context.Context) {
	var stopping sync.WaitGroup
	for _, a := range f.All() {
		stopping.Go(func() {
			_ = a.stop(ctx, true) // the holder kills what is left
			_ = a.file.Flush()    // the next server takes any agent that has not exited for suspended
			a.flushLog()
		})
	}
	stopping.Wait()
}

// KillAll ends every agent's tree at once, and leaves the fleet unusable.
func (f *Fleet) KillAll() {
	for _, a := range f.All() {
		a.mu.Lock()
		if process := a.pane.Process(); process != nil {
			process.Tree().Kill()
		}
	}
}

// Flush saves what the disk has refused. If it fails, the next server would lack that.
func (f *Fleet) Flush() (err error) {
	for _, a := range f.All() {
		err = cmp.Or(err, a.file.Flush())
		a.mu.Lock()
		err = cmp.Or(err, a.pane.Flush())
		a.mu.Unlock()
	}
	return err
}

// Pause brings every agent to a point from which the next server loses nothing, once
// the backlog is drained. It leaves the fleet unusable.
func (f *Fleet) Pause() {
	f.changing.Lock()
	var logs sync.WaitGroup
	defer logs.Wait()
	for _, a := range f.All() {
		a.mu.Lock()
		a.pane.Pause()
		logs.Go(a.log.flush)
		a.controller.Pause()
		r := a.record()
		a.file.Assume(record{}) // so that the latest usage is written too
		a.file.Set(r)
	}
}
