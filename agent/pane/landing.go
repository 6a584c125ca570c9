package pane

import (
	"bytes"
	"encoding/binary"
	"os"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// A landing's record fills the first landingSize bytes of a journal: its header, the
// offset at which the next output belongs, and room for one read.
const (
	landingSize = 8 << 10
	landingRoom = recordHeader + 8
)

// landing is the start of a journal, mapped into memory. The terminal is read straight
// into it, so that no moment comes at which only this process has the bytes. Between
// reads its room holds zeros, which terminals ignore. A nil one is none.
type landing []byte

func landingRecord() record { return record{landingKind, make([]byte, landingSize-recordHeader)} }

// mapLanding returns nil if the file system cannot do that.
func mapLanding(journal *os.File) landing {
	mapped, _ := unix.Mmap(int(journal.Fd()), 0, landingSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return mapped
}

// stranded returns what a killed server had read and not yet appended, given the
// landing as it was left and the journal's end.
func (r record) stranded(end int64) []byte {
	if len(r.data) != landingSize-recordHeader || int64(binary.BigEndian.Uint64(r.data)) != end {
		return nil
	}
	return bytes.TrimRight(r.data[landingRoom-recordHeader:], "\x00")
}

// expect returns the room for the output that belongs at end, or nil.
func (l landing) expect(end int64) (room []byte) {
	l.change(func() {
		l[landingSize-1] = 0 // any fault comes now, and not in the middle of the read
		binary.BigEndian.PutUint64(l[recordHeader:], uint64(end))
		room = l[landingRoom:]
	})
	return room
}

// sweep empties the first n bytes of the room.
func (l landing) sweep(n int) { l.change(func() { clear(l[landingRoom:][:n]) }) }

// change survives a full disk, on which some file systems answer a store with SIGBUS.
func (l landing) change(store func()) {
	if l == nil {
		return
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	store()
}

func (l *landing) unmap() {
	if *l != nil {
		_ = unix.Munmap(*l) // fails only for what is not mapped
	}
	*l = nil
}
