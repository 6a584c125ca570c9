package gate

import (
	"time"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
)

type stored struct {
	LastID   int       `json:"last_id"`
	Gates    []Gate    `json:"gates"`
	Refusals []refusal `json:"refusals,omitempty"`
}

// arrears is what the disk has refused so far. The store has told the person.
type arrears struct {
	unsaved    bool
	unrecorded []api.AuditEntry
	retrying   bool
}

// LoadQueue reads the stored gates. With a *store.CorruptError it is usable.
func LoadQueue(paths store.Paths, changed *broadcast.Signal) (*Queue, error) {
	q := &Queue{
		file:    store.Doc[stored](paths.In("gates.json")),
		audit:   store.Log[api.AuditEntry](paths.In("audit.jsonl")),
		changed: changed,
	}
	var err error
	q.stored, err = q.file.Load()
	if err != nil && !store.IsCorrupt(err) {
		return nil, err
	}
	auditErr := q.replayAudit()
	if auditErr != nil {
		return nil, auditErr
	}
	if store.IsCorrupt(err) {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.LastID += 1000 // past any lost gate's ID, which someone may be about to approve
		q.save()
	}
	return q, err
}

// Flush writes what the disk has refused. If it fails, the next server would lack that.
func (q *Queue) Flush() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.flush()
}

func (q *Queue) save() {
	q.unsaved = true
	_ = q.flush()
	q.changed.Raise()
}

// record appends to the audit log, behind what is owed to it.
func (q *Queue) record(entry api.AuditEntry) error {
	if err := q.flush(); err != nil {
		return err
	}
	err := q.audit.Append(entry)
	if err == nil {
		q.rememberClosure(entry)
	}
	return err
}

func (q *Queue) recordNowOrLater(entry api.AuditEntry) error {
	q.rememberClosure(entry)
	q.unrecorded = append(q.unrecorded, entry)
	return q.flush()
}

func (q *Queue) flush() error {
	err := q.writeArrears()
	if err != nil && !q.retrying {
		q.retrying = true
		time.AfterFunc(store.RetryAfter, func() {
			q.mu.Lock()
			defer q.mu.Unlock()
			q.retrying = false
			_ = q.flush()
		})
	}
	return err
}

func (q *Queue) writeArrears() error {
	for ; len(q.unrecorded) > 0; q.unrecorded = q.unrecorded[1:] {
		if err := q.audit.Append(q.unrecorded[0]); err != nil {
			return err
		}
	}
	if !q.unsaved {
		return nil
	}
	err := q.file.Save(q.stored)
	q.unsaved = err != nil
	return err
}
