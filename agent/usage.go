package agent

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"reflect"
	"sync"
	"time"

	"conduit/agent/adapter"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/timeutil"
)

// Usage returns what the agent has reported using, from its hook and its
// transcript. Its login is never read.
func (a *Agent) Usage() api.AgentUsage {
	a.mu.Lock()
	kind := a.controller.Kind()
	a.mu.Unlock()
	if kind.CountTokens != nil {
		a.usage.ReadTranscript(kind.CountTokens)
	}
	a.Refresh()

	info := a.Info()
	_, used := a.usage.Stored()
	used.Limits = append([]api.Limit{}, used.Limits...)
	return api.AgentUsage{Agent: info.Name, Project: info.Project, Kind: info.Kind, Usage: used, Limited: info.Limited}
}

// AutoContinue makes a choice about going on after a usage limit, if one is given, and
// returns what the agent will do.
func (a *Agent) AutoContinue(choice api.Switch) (plan api.AutoContinue, err error) {
	settings, err := a.fleet.deps.Launcher.Settings.Load()
	if err != nil {
		return plan, err
	}
	a.update(func(time.Time) {
		if kind := a.controller.Kind(); !kind.ReportsLimits {
			err = fmt.Errorf("%s is of the kind %s, which does not say when its limits reset", a.name, kind.Name)
			return
		}
		switch choice {
		case api.SwitchOn, api.SwitchOff:
			a.controller.ChooseAutoContinue(choice == api.SwitchOn)
		case api.SwitchOver:
			a.controller.ChooseAutoContinue(!a.controller.AutoContinue(settings.Limits).On)
		}
		plan = a.controller.AutoContinue(settings.Limits)
	})
	return plan, cmp.Or(err, a.file.Flush())
}

// usageMeter adds up what an agent uses. It is safe for concurrent use, and only
// ReadTranscript waits for the disk.
type usageMeter struct {
	changed *broadcast.Signal
	reader  transcriptReader

	mu         sync.Mutex
	transcript string
	used       api.Usage
}

// Stored returns the transcript's path, and the usage so far.
func (m *usageMeter) Stored() (transcript string, used api.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.transcript, m.used
}

// Reset starts from nothing, for another program.
func (m *usageMeter) Reset() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.transcript = ""
	m.used = api.Usage{}
}

// Note takes what a hook's event says of usage.
func (m *usageMeter) Note(e adapter.Event) {
	m.mu.Lock()
	m.transcript = cmp.Or(e.Transcript, m.transcript)
	m.mu.Unlock()
	if e.Usage != nil {
		m.add(*e.Usage)
	}
}

// ReadTranscript counts the lines that are new.
func (m *usageMeter) ReadTranscript(count func([]byte, *adapter.Tally)) {
	path, _ := m.Stored()
	m.reader.read(path, count, m.add)
}

// add keeps the last value of whatever news leaves out.
func (m *usageMeter) add(news api.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.used
	m.used.InputTokens = cmp.Or(news.InputTokens, m.used.InputTokens)
	m.used.OutputTokens = cmp.Or(news.OutputTokens, m.used.OutputTokens)
	m.used.CostUSD = cmp.Or(news.CostUSD, m.used.CostUSD)
	if news.Limits != nil {
		m.used.Limits = news.Limits
	}
	if !reflect.DeepEqual(before, m.used) {
		m.changed.Raise()
	}
}

// Limited reports whether a window of the allowance is used up, and when that may next change.
func (m *usageMeter) Limited(now time.Time) (limited bool, until time.Time) {
	_, used := m.Stored()
	for _, l := range used.Limits {
		if l.UsedPercent >= 100 && (l.Resets.IsZero() || l.Resets.After(now)) {
			limited = true
			until = timeutil.Earliest(until, l.Resets)
		}
	}
	return limited, until
}

// LastReset is when the last of the windows that are used up resets, or zero.
func (m *usageMeter) LastReset() (last time.Time) {
	_, used := m.Stored()
	for _, l := range used.Limits {
		if l.UsedPercent >= 100 {
			last = timeutil.Later(last, l.Resets)
		}
	}
	return last
}

// transcriptReader is a transcript as far as it has been read.
type transcriptReader struct {
	mu     sync.Mutex
	path   string
	offset int64
	tally  *adapter.Tally
}

// read goes on from the last whole line, and reports the total.
func (r *transcriptReader) read(path string, count func([]byte, *adapter.Tally), report func(api.Usage)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	if path != r.path {
		r.path = path
		r.offset = 0
		r.tally = adapter.NewTally()
	}
	if _, err := file.Seek(r.offset, io.SeekStart); err != nil {
		return
	}
	lines := bufio.NewReader(file)
	for line, err := lines.ReadBytes('\n'); err == nil; line, err = lines.ReadBytes('\n') {
		r.offset += int64(len(line))
		count(line, r.tally)
	}
	report(r.tally.Usage())
}
