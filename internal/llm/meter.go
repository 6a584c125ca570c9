package llm

import (
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
	"conduit/store/config"
)

const (
	daysKept = 90
	// supervisorPurpose calls a model unasked, so it may spend only half of each daily cap.
	supervisorPurpose = "supervisor"
)

// usageFile is the meter's file.
type usageFile struct {
	// Days maps a local date to what was used on it.
	Days     map[string][]useRecord `json:"days"`
	Provider string                 `json:"provider,omitempty"`
	Model    string                 `json:"model,omitempty"`
	Fault    string                 `json:"fault,omitempty"`
	FaultAt  time.Time              `json:"fault_at,omitzero"`
	// SupervisorCalledAt is the time of the Supervisor's latest call.
	SupervisorCalledAt time.Time `json:"supervisor_called_at,omitzero"`
}

// useRecord is the stored form of an [api.ModelUse].
type useRecord struct {
	Purpose      string `json:"purpose"`
	Calls        int64  `json:"calls"`
	InputTokens  int64  `json:"input_tokens"`
	OutputTokens int64  `json:"output_tokens"`
}

func (u useRecord) public() api.ModelUse { return api.ModelUse(u) }

func today() string { return time.Now().Format(time.DateOnly) }

// use returns a purpose's entry for today.
func (l *usageFile) use(purpose string) *useRecord {
	if l.Days == nil {
		l.Days = map[string][]useRecord{}
	}
	day := today()
	if i := slices.IndexFunc(l.Days[day], func(u useRecord) bool { return u.Purpose == purpose }); i >= 0 {
		return &l.Days[day][i]
	}
	if len(l.Days) > daysKept {
		delete(l.Days, slices.Min(slices.Collect(maps.Keys(l.Days))))
	}
	l.Days[day] = append(l.Days[day], useRecord{Purpose: purpose})
	return &l.Days[day][len(l.Days[day])-1]
}

// meter counts in a file, so that the cap holds across restarts and processes.
type meter struct {
	file    store.Doc[usageFile]
	changed *broadcast.Signal
	limits  atomic.Pointer[config.ModelLimits]
	// writing keeps latest in the order of the writes.
	writing sync.Mutex
	latest  atomic.Pointer[usageFile]
}

func (m *meter) notify() {
	if m.changed != nil {
		m.changed.Raise()
	}
}

func (m *meter) setLimits(limits config.ModelLimits) {
	old := m.limits.Swap(&limits)
	if old == nil || *old != limits {
		m.notify()
	}
}

func (m *meter) load() error {
	m.writing.Lock()
	defer m.writing.Unlock()
	l, err := m.file.Load()
	m.latest.Store(&l)
	return err
}

func (m *meter) update(change func(*usageFile) error) error {
	m.writing.Lock()
	defer m.writing.Unlock()
	var read *usageFile
	err := m.file.Update(func(l *usageFile) error {
		read = l
		return change(l)
	})
	if read != nil {
		m.latest.Store(read)
		m.notify()
	}
	return err
}

// tryUpdate is update that only logs an error, for changes that must not fail a request.
func (m *meter) tryUpdate(change func(*usageFile)) {
	if err := m.update(func(l *usageFile) error { change(l); return nil }); err != nil {
		slog.Warn("update the model meter", "err", err)
	}
}

// countCall counts a call before it is made, so that concurrent calls cannot exceed the
// cap.
func (m *meter) countCall(purpose string) error {
	err := m.update(func(l *usageFile) error {
		status := m.statusOf(l)
		if status.Capped() {
			return ErrDailyCap
		}
		if purpose == supervisorPurpose && supervisorShareSpent(status) {
			return ErrSupervisorShare
		}
		if purpose == supervisorPurpose {
			l.SupervisorCalledAt = time.Now()
		}
		l.use(purpose).Calls++
		return nil
	})
	if errors.Is(err, ErrDailyCap) || errors.Is(err, ErrSupervisorShare) {
		year, month, day := time.Now().Date()
		return &RetryError{At: time.Date(year, month, day+1, 0, 0, 0, 0, time.Local), Cause: err}
	}
	return err
}

func supervisorShareSpent(s api.ModelStatus) bool {
	i := slices.IndexFunc(s.Purposes, func(u api.ModelUse) bool { return u.Purpose == supervisorPurpose })
	if i < 0 {
		return false
	}
	use := s.Purposes[i]
	return s.CallCap > 0 && use.Calls >= s.CallCap/2 || s.TokenCap > 0 && use.InputTokens+use.OutputTokens >= s.TokenCap/2
}

func (l *usageFile) addTokens(purpose string, used tokens) {
	use := l.use(purpose)
	use.InputTokens += max(used.in, 0)
	use.OutputTokens += max(used.out, 0)
}

// status gives the Supervisor's spent share as the error, if there is no other. That is not
// stored, so it goes as soon as the day ends or the cap is raised.
func (m *meter) status() api.ModelStatus {
	l := m.latest.Load()
	s := m.statusOf(l)
	if s.Error == "" && supervisorShareSpent(s) {
		s.Error = ErrSupervisorShare.Error()
		s.ErrorAt = l.SupervisorCalledAt
	}
	return s
}

func (m *meter) statusOf(l *usageFile) (s api.ModelStatus) {
	if l != nil {
		s = api.ModelStatus{Provider: l.Provider, Model: l.Model, Error: l.Fault, ErrorAt: l.FaultAt, Purposes: store.Convert(l.Days[today()], useRecord.public)}
	}
	if limits := m.limits.Load(); limits != nil {
		s.CallCap = int64(limits.DailyCalls)
		s.TokenCap = int64(limits.DailyTokens)
	}
	for _, use := range s.Purposes {
		s.Calls += use.Calls
		s.Tokens += use.InputTokens + use.OutputTokens
	}
	return s
}
