package gate

import (
	"slices"

	"conduit/internal/broadcast"
	"conduit/store"
)

// LoadQueue reads the stored gates. With a *store.CorruptError it is usable.
func LoadQueue(paths store.Paths, backlog *store.Backlog, changed *broadcast.Signal) (*Queue, error) {
	q := &Queue{
		file:    store.Doc[fileRecord](paths.In("gates.json")),
		audit:   store.Log[auditRecord](paths.In("audit.jsonl")),
		changed: changed,
	}
	q.flusher = store.NewFlusher(backlog, q.write, nil)
	stored, err := q.file.Load()
	if err != nil && !store.IsCorrupt(err) {
		return nil, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lastID = stored.LastID
	q.gates = store.Convert(stored.Gates, gateRecord.gate)
	q.refusals = stored.Refusals
	if err := q.replayAudit(); err != nil {
		return nil, err
	}
	if store.IsCorrupt(err) {
		q.lastID += 1000 // past any lost gate's ID, which someone may be about to approve
		q.saveLater()
	}
	return q, err
}

// Flush waits until every change is on the disk. If it fails, the next server would lack one.
func (q *Queue) Flush() error { return q.flusher.Flush() }

// Saved reports whether every change has been written, or refused by the disk.
func (q *Queue) Saved() bool { return q.flusher.Idle() }

func (q *Queue) saveLater() {
	q.unsaved = true
	q.flusher.Request()
	q.changed.Raise()
}

func (q *Queue) auditLater(r auditRecord) {
	q.unaudited = append(q.unaudited, r)
	q.flusher.Request()
}

// write runs on the flusher's goroutine. The audit log comes first, so that the file
// never has an outcome that the log lacks.
func (q *Queue) write() error {
	q.mu.Lock()
	unaudited := slices.Clone(q.unaudited)
	unsaved := q.unsaved
	file := fileRecord{LastID: q.lastID, Gates: store.Convert(q.gates, gateRecordOf), Refusals: slices.Clone(q.refusals)}
	q.unsaved = false
	q.mu.Unlock()

	audited, err := q.appendToAudit(unaudited)
	if err == nil && unsaved {
		err = q.file.Save(file)
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	q.unaudited = q.unaudited[audited:]
	q.unsaved = q.unsaved || unsaved && err != nil
	return err
}

func (q *Queue) appendToAudit(records []auditRecord) (appended int, err error) {
	for i, r := range records {
		if err := q.audit.Append(r); err != nil {
			return i, err
		}
	}
	return len(records), nil
}
