package pane

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"conduit/ptyhost"
	"conduit/wire"
)

// A journal is a run of records: a kind, a 32-bit length, and that many bytes. The
// next release's server reads it, so kinds are only ever added.
const (
	outputKind   = 'o'
	resizeKind   = 'r'
	snapshotKind = 's'
	landingKind  = 'l'

	recordHeader = 5
)

// A journal is compacted compactDelay after it has grown by compactAfter. That bounds
// the time of a replay, and how often a flood pays for a snapshot.
const (
	compactAfter = 2 << 20
	compactDelay = 300 * time.Millisecond
)

type record struct {
	kind byte
	data []byte
}

func resizeRecord(size wire.Size) record {
	return record{resizeKind, binary.BigEndian.AppendUint32(nil, uint32(size.Cols)<<16|uint32(size.Rows))}
}

func (r record) size() wire.Size {
	return wire.Size{Cols: int(binary.BigEndian.Uint16(r.data)), Rows: int(binary.BigEndian.Uint16(r.data[2:]))}
}

func (r record) appendTo(encoded []byte) []byte {
	encoded = binary.BigEndian.AppendUint32(append(encoded, r.kind), uint32(len(r.data)))
	return append(encoded, r.data...)
}

// NewJournal creates a file in dir that has no name, so that what agents print
// is gone when the holder is.
func NewJournal(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, ".journal")
	if err != nil {
		return nil, fmt.Errorf("create a pane's journal: %w", err)
	}
	if err = os.Remove(file.Name()); err == nil {
		_, err = file.Write(landingRecord().appendTo(nil))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("create a pane's journal: %w", err), file.Close())
	}
	return file, nil
}

type journal struct {
	process *ptyhost.Process
	dir     string
	landing landing
	end     int64
	grown   int  // bytes of output since the last snapshot
	gap     bool // a write failed; nothing more is written until a snapshot
	scratch []byte
}

// replay plays every whole record. A killed server may have left a torn one, and
// output in the landing: that is journaled now and returned, as nobody has seen it.
func (j *journal) replay(apply func(record)) (unseen []byte) {
	info, err := j.process.Journal.Stat()
	if err != nil {
		j.gap = true
		return nil
	}
	records := bufio.NewReader(io.NewSectionReader(j.process.Journal, 0, info.Size()))
	var header [recordHeader]byte
	var landed record
	var output []byte // joined into large pieces, which parse faster
	for {
		if _, err := io.ReadFull(records, header[:]); err != nil {
			break
		}
		length := int64(binary.BigEndian.Uint32(header[1:]))
		r := record{header[0], make([]byte, min(length, info.Size()))}
		if _, err := io.ReadFull(records, r.data); err != nil {
			break
		}
		j.end += recordHeader + length
		if r.kind != outputKind || len(output) >= maxQueued {
			apply(record{outputKind, output})
			output = output[:0]
		}
		switch r.kind {
		case outputKind:
			j.grown += len(r.data)
			output = append(output, r.data...)
		case landingKind:
			landed = r
		default:
			apply(r)
		}
	}
	apply(record{outputKind, output})
	j.gap = j.process.Journal.Truncate(j.end) != nil
	if landed.kind != landingKind {
		j.grown += compactAfter // the first release's journal, which gets a landing when it is replaced
		return nil
	}
	unseen = landed.stranded(j.end)
	j.append(record{outputKind, unseen})
	j.landing = mapLanding(j.process.Journal)
	j.landing.sweep(landingSize - landingRoom)
	return unseen
}

func (j *journal) append(r record) {
	j.grown += len(r.data)
	if j.gap || len(r.data) == 0 {
		return
	}
	j.scratch = r.appendTo(j.scratch[:0])
	n, err := j.process.Journal.WriteAt(j.scratch, j.end)
	j.end, j.gap = j.end+int64(n), err != nil
}

func (j *journal) due() bool {
	const retryAfter = 64 << 10
	return j.grown > compactAfter || j.gap && j.grown > retryAfter
}

// restart replaces the journal with one that holds just these records.
func (j *journal) restart(records ...record) error {
	j.grown = 0
	next, err := NewJournal(j.dir)
	if err != nil {
		return err
	}
	var encoded []byte
	for _, r := range records {
		encoded = r.appendTo(encoded)
	}
	if _, err = next.Write(encoded); err == nil {
		err = j.process.ReplaceJournal(next)
	}
	if err != nil {
		return errors.Join(err, next.Close())
	}
	j.landing.unmap()
	j.landing, j.end, j.gap = mapLanding(next), landingSize+int64(len(encoded)), false
	return nil
}
