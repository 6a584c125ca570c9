package store

import (
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestFlusherJoinsRequestsBehindAStuckWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var backlog Backlog
		var writes atomic.Int32
		disk := make(chan struct{})
		f := NewFlusher(&backlog, func() error {
			<-disk
			writes.Add(1)
			return nil
		}, nil)

		start := time.Now()
		for range 5 {
			f.Request()
			backlog.Wait()
		}
		if waited := time.Since(start); waited != slowWrite || f.Idle() {
			t.Errorf("waited %s in all for a stuck disk, and idle is %t", waited, f.Idle())
		}
		close(disk)
		backlog.Drain()
		if writes.Load() != 2 || !f.Idle() {
			t.Errorf("%d writes, want the stuck one and one more", writes.Load())
		}
	})
}

func TestFlusherTriesAFailedWriteAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		errFull := errors.New("the disk is full")
		var full atomic.Bool
		f := NewFlusher(new(Backlog), func() error {
			if full.Load() {
				return errFull
			}
			return nil
		}, nil)

		full.Store(true)
		f.Request()
		if err := f.Flush(); !errors.Is(err, errFull) || !errors.Is(f.Err(), errFull) {
			t.Errorf("Flush gave %v, and Err %v", err, f.Err())
		}
		full.Store(false)
		time.Sleep(RetryAfter)
		synctest.Wait()
		if f.Err() != nil {
			t.Errorf("it was not tried again: %v", f.Err())
		}
	})
}
