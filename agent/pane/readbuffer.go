package pane

import (
	"bytes"
	"encoding/binary"
	"os"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// A read buffer's record fills the first readBufferSize bytes of a journal: its header, the
// offset at which the next output belongs, and room for one read.
const (
	readBufferSize = 8 << 10
	readBufferRoom = recordHeader + 8
)

// readBuffer is the start of a journal, mapped into memory. The terminal is read straight
// into it, so that no moment comes at which only this process has the bytes. Between
// reads its room holds zeros, which terminals ignore. A nil one is none.
type readBuffer []byte

func readBufferRecord() record {
	return record{readBufferKind, make([]byte, readBufferSize-recordHeader)}
}

// mapReadBuffer returns nil if the file system cannot do that.
func mapReadBuffer(journal *os.File) readBuffer {
	mapped, _ := unix.Mmap(int(journal.Fd()), 0, readBufferSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return mapped
}

// uncommitted returns what a killed server had read and not yet appended, given the
// read buffer as it was left and the journal's end.
func (r record) uncommitted(end int64) []byte {
	if len(r.data) != readBufferSize-recordHeader || int64(binary.BigEndian.Uint64(r.data)) != end {
		return nil
	}
	return bytes.TrimRight(r.data[readBufferRoom-recordHeader:], "\x00")
}

// expect returns the room for the output that belongs at end, or nil.
func (b readBuffer) expect(end int64) (room []byte) {
	b.change(func() {
		b[readBufferSize-1] = 0 // any page fault comes now, and not in the middle of the read
		binary.BigEndian.PutUint64(b[recordHeader:], uint64(end))
		room = b[readBufferRoom:]
	})
	return room
}

// erase empties the first n bytes of the room.
func (b readBuffer) erase(n int) { b.change(func() { clear(b[readBufferRoom:][:n]) }) }

// change survives a full disk, on which some file systems answer a store with SIGBUS.
func (b readBuffer) change(store func()) {
	if b == nil {
		return
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	store()
}

func (b *readBuffer) unmap() {
	if *b != nil {
		_ = unix.Munmap(*b) // fails only for what is not mapped
	}
	*b = nil
}
