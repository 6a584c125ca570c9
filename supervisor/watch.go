package supervisor

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"conduit/internal/api"
	"conduit/internal/llm"
)

const (
	maxHints     = 10
	maxSummaries = 5
)

// watch is what is known of one agent. Its lock is taken under the agent's own, so
// the Host is never called with it held.
type watch struct {
	mu sync.Mutex
	// agent is as the last review found it.
	agent   api.Agent
	removed bool
	feed
	stuckDetector
	// firstTextAt and lastTextAt are when the batch first and last grew. firstTextAt is zero
	// while there is no batch.
	firstTextAt, lastTextAt time.Time
	// unread is what the agent's record has gained. It stands in for the batch where there is a hook.
	unread unreadRecord
	// readThrough is the last turn that was read after its end.
	readThrough int
	allowance   allowance
	hints       []string
	// signal waits to be put to the model.
	signal    signal
	summaries []string
	readAt    time.Time
	attempts  int
	// turn counts prompts, so that a slow reading does not flag what is answered.
	turn int
	// flagged is the local signal that the agent is flagged for. flagCleared means that the
	// next review should remove the flag.
	flagged     signalKind
	flagCleared bool
}

// unreadRecord has when the first call that has not been read was made, and when the first
// turn ended or was flagged. Either may be zero.
type unreadRecord struct{ calledAt, endedAt time.Time }

// Recorded notes that an agent's turn has ended, or has a new flag.
func (s *Supervisor) Recorded(agentID string) {
	s.update(agentID, func(w *watch) bool {
		w.unread.endedAt = cmp.Or(w.unread.endedAt, time.Now())
		return true
	})
}

// Started follows an agent from its first line.
func (s *Supervisor) Started(agentID string) {
	s.addWatch(agentID, &watch{})
	s.Prompted(agentID)
}

// Removed forgets an agent, once its last turn has been read. A board removes a worker as
// soon as that has finished.
func (s *Supervisor) Removed(agentID string) {
	s.update(agentID, func(w *watch) bool {
		w.removed = true
		return true
	})
}

func (s *Supervisor) addWatch(agentID string, w *watch) {
	s.changeWatches(func(watches map[string]*watch) {
		if watches[agentID] == nil {
			watches[agentID] = w
		}
	})
}

func (s *Supervisor) changeWatches(change func(map[string]*watch)) {
	for {
		old := s.watches.Load()
		next := maps.Clone(*old)
		change(next)
		swapped := s.watches.CompareAndSwap(old, &next)
		if swapped {
			return
		}
	}
}

func (s *Supervisor) watchOf(agentID string) *watch { return (*s.watches.Load())[agentID] }

// update changes an agent's watch, and has the schedule looked at if change says so.
func (s *Supervisor) update(agentID string, change func(*watch) (reschedule bool)) {
	w := s.watchOf(agentID)
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	reschedule := change(w)
	if reschedule {
		s.wake.Raise()
	}
}

// Scrolled takes a line that has left an agent's screen.
func (s *Supervisor) Scrolled(agentID string, line []byte) {
	if w := s.watchOf(agentID); w != nil {
		w.mu.Lock()
		w.scroll(line)
		w.mu.Unlock()
	}
}

// Showing takes the lines that are on an agent's screen.
func (s *Supervisor) Showing(agentID string, lines []string) {
	s.update(agentID, func(w *watch) (reschedule bool) {
		c := w.update(lines)
		if c.newFailure {
			clear(w.failures) // lines such as FAIL come with every failure
		} else if w.calls == 0 { // with a hook, flags find loops in the results themselves
			for _, l := range c.repeats {
				w.recordRepeat(l)
			}
		}
		if c.progress {
			reschedule = w.silenceReported
			w.recordProgress()
			w.flagCleared = w.flagCleared || w.flagged == silent
		}
		if c.newText {
			first := w.recordNewText()
			reschedule = reschedule || first
		}
		return reschedule || w.loop != ""
	})
}

// recordNewText notes that there is something to read, and reports whether that opens a batch.
func (w *watch) recordNewText() (first bool) {
	w.lastTextAt = time.Now()
	first = w.firstTextAt.IsZero()
	if first {
		w.firstTextAt = w.lastTextAt
	}
	return first
}

// Prompted begins a turn, in which nothing has been tried or said yet.
func (s *Supervisor) Prompted(agentID string) {
	s.update(agentID, func(w *watch) bool {
		w.turn++
		w.stuckDetector = stuckDetector{}
		w.seen = recentSet{}
		w.signal = signal{}
		w.flagged = 0
		return true
	})
}

// Called takes a tool call that an agent's hook has told of.
func (s *Supervisor) Called(agentID, call string) {
	s.update(agentID, func(w *watch) bool {
		w.recordCall(call)
		w.unread.calledAt = cmp.Or(w.unread.calledAt, time.Now())
		return true
	})
}

// Replied ends a turn. An agent whose state is guessed seems to end one at every
// pause in a loop.
func (s *Supervisor) Replied(agentID string) {
	s.update(agentID, func(w *watch) bool {
		if w.flagged != 0 && (w.flagged != looping || w.calls > 0 || time.Since(w.loopedAt) > time.Minute) {
			w.flagCleared = true
		}
		return w.flagCleared
	})
}

// Mentioned takes a risky command that an agent printed and is not known to have run.
func (s *Supervisor) Mentioned(agentID, command string) {
	s.update(agentID, func(w *watch) bool {
		command = llm.Clip(command, maxLine)
		if !slices.Contains(w.hints, command) {
			w.hints = lastOf(append(w.hints, command), maxHints)
		}
		return false
	})
}

func lastOf[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }
