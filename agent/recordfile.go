package agent

import (
	"reflect"
	"sync/atomic"

	"conduit/store"
)

// recordFile keeps an agent's file in step with its state, in the background.
type recordFile struct {
	doc     store.Doc[record]
	flusher *store.Flusher
	latest  atomic.Pointer[record]
}

// newRecordFile calls saved after each write.
func newRecordFile(path string, backlog *store.Backlog, saved func()) *recordFile {
	f := &recordFile{doc: store.Doc[record](path)}
	f.flusher = store.NewFlusher(backlog, f.write, saved)
	return f
}

// Assume says that the file has r already.
func (f *recordFile) Assume(r record) { f.latest.Store(&r) }

// Set has r written if it is news. Usage changes too often for that, and goes along
// with the next other change.
func (f *recordFile) Set(r record) {
	if last := f.latest.Load(); last != nil {
		before := *last
		before.Used = r.Used
		if reflect.DeepEqual(before, r) {
			return
		}
	}
	f.latest.Store(&r)
	f.flusher.Request()
}

func (f *recordFile) write() error {
	if r := f.latest.Load(); r != nil {
		return f.doc.Save(*r)
	}
	return nil
}

// Saved reports whether the disk has the latest record, or has refused it.
func (f *recordFile) Saved() bool { return f.flusher.Idle() }

// Flush waits until it has.
func (f *recordFile) Flush() error { return f.flusher.Flush() }

// Warning says why the record cannot be saved, or is empty.
func (f *recordFile) Warning() string {
	if err := f.flusher.Err(); err != nil {
		return "its state cannot be saved: " + err.Error()
	}
	return ""
}

// Remove deletes the file. Set may not be called again.
func (f *recordFile) Remove() error {
	f.latest.Store(nil)
	_ = f.flusher.Flush() // so that no write follows the removal
	return f.doc.Remove()
}
