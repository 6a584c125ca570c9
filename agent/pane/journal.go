package pane

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/ptyhost"
	"conduit/store"
)

// A journal is a run of records: a kind, a 32-bit length, and that many bytes. The
// next release's server reads it, so kinds are only ever added.
const (
	outputKind     = 'o'
	resizeKind     = 'r'
	snapshotKind   = 's'
	readBufferKind = 'l'
	historyKind    = 'h'
	// seenKind says that the observer has seen all output so far. Its one byte says
	// whether the observer has also found the screen settled.
	seenKind = 'n'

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

func resizeRecord(size api.Size) record {
	return record{resizeKind, binary.BigEndian.AppendUint32(nil, uint32(size.Cols)<<16|uint32(size.Rows))}
}

func historyRecord(limit int) record {
	return record{historyKind, binary.BigEndian.AppendUint32(nil, uint32(limit))}
}

func seenRecord(settled bool) record {
	if settled {
		return record{seenKind, []byte{1}}
	}
	return record{seenKind, []byte{0}}
}

func (r record) size() api.Size {
	return api.Size{Cols: int(binary.BigEndian.Uint16(r.data)), Rows: int(binary.BigEndian.Uint16(r.data[2:]))}
}

func (r record) appendTo(encoded []byte) []byte {
	encoded = binary.BigEndian.AppendUint32(append(encoded, r.kind), uint32(len(r.data)))
	return append(encoded, r.data...)
}

// NewJournal creates a file in dir that has no name, so that what agents print
// is gone when the holder is.
func NewJournal(dir string) (*os.File, error) {
	file, err := store.UnnamedFile(dir, ".journal")
	if err != nil {
		return nil, fmt.Errorf("create a pane's journal: %w", err)
	}
	_, err = file.Write(readBufferRecord().appendTo(nil))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("create a pane's journal: %w", err), file.Close())
	}
	return file, nil
}

type journal struct {
	process    *ptyhost.Process
	dir        string
	readBuffer readBuffer
	end        int64
	grown      int  // bytes of output since the last snapshot
	gap        bool // a write failed; nothing more is written until a snapshot
	scratch    []byte
}

// replay applies every whole record that the last server's observer saw, and returns
// the rest. A killed server may also have left output in the read buffer, which is
// journaled now.
func (j *journal) replay(apply func(record)) (unseen []record, settled bool) {
	records, err := j.readAll()
	if err != nil {
		j.gap = true
		return nil, true
	}
	j.gap = j.process.Journal.Truncate(j.end) != nil

	// With no record that says otherwise, all counts as seen.
	seen := len(records)
	settled = true
	for i, r := range slices.Backward(records) {
		if r.kind == seenKind {
			seen = i
			settled = slices.Equal(r.data, seenRecord(true).data)
			break
		}
	}
	for _, r := range joinOutput(records[:seen]) {
		apply(r)
	}
	var uncommitted []byte
	if len(records) > 0 {
		uncommitted = records[0].uncommitted(j.end)
	}
	j.append(record{outputKind, uncommitted})
	j.readBuffer = mapReadBuffer(j.process.Journal)
	j.readBuffer.erase(readBufferSize - readBufferRoom)
	return joinOutput(append(records[seen:], record{outputKind, uncommitted})), settled
}

// readAll returns the records up to any torn one, and sets the journal's end there.
// The first is the read buffer.
func (j *journal) readAll() (records []record, err error) {
	rest, err := io.ReadAll(io.NewSectionReader(j.process.Journal, 0, math.MaxInt64))
	for err == nil && len(rest) >= recordHeader {
		end := recordHeader + int(binary.BigEndian.Uint32(rest[1:]))
		if end > len(rest) {
			break
		}
		r := record{rest[0], rest[recordHeader:end:end]}
		records = append(records, r)
		rest = rest[end:]
		j.end += int64(end)
		if r.kind == outputKind {
			j.grown += len(r.data)
		}
	}
	return records, err
}

// joinOutput keeps the records that change a screen, with runs of output joined into
// large pieces, which parse faster.
func joinOutput(records []record) (joined []record) {
	const maxPiece = 256 << 10
	for _, r := range records {
		last := len(joined) - 1
		switch {
		case r.kind == seenKind, r.kind == readBufferKind:
		case r.kind == outputKind && last >= 0 && joined[last].kind == outputKind && len(joined[last].data) < maxPiece:
			joined[last].data = append(joined[last].data, r.data...)
		default:
			joined = append(joined, r)
		}
	}
	return joined
}

func (j *journal) append(r record) {
	j.grown += len(r.data)
	if j.gap || len(r.data) == 0 {
		return
	}
	j.scratch = r.appendTo(j.scratch[:0])
	n, err := j.process.Journal.WriteAt(j.scratch, j.end)
	j.end += int64(n)
	j.gap = err != nil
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
	_, err = next.Write(encoded)
	if err == nil {
		err = j.process.ReplaceJournal(next)
	}
	if err != nil {
		return errors.Join(err, next.Close())
	}
	j.readBuffer.unmap()
	j.readBuffer = mapReadBuffer(next)
	j.end = readBufferSize + int64(len(encoded))
	j.gap = false
	return nil
}
