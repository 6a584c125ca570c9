package supervisor

import (
	"fmt"
	"maps"
	"time"

	"conduit/internal/timeutil"

	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/store/config"
)

const (
	// loopAt is how many times the same thing makes a loop.
	loopAt = 4
	// Failures closer than loopGap are one command's, and further than loopSpan are unrelated.
	loopGap  = time.Second
	loopSpan = 10 * time.Minute
	// maxFailures is how many different failures are counted at once.
	maxFailures = 64
)

// trouble is a way of being stuck that needs no model to notice.
type trouble int

const (
	silent trouble = iota + 1
	looping
	overlong
)

// signal is trouble that was noticed, with the sentence that says so.
type signal struct {
	trouble trouble
	text    string
}

// pace follows how an agent gets on with one prompt.
type pace struct {
	began, progressed       time.Time
	toldSilent, toldTooLong bool

	failures map[string]tally
	// call is the latest tool call that its hook told of, the last inARow of calls.
	call          string
	calls, inARow int
	// loop is one that has yet to be raised.
	loop     string
	loopedAt time.Time
}

type tally struct {
	repeats int
	at      time.Time
	// calls is pace.calls at the last repeat.
	calls int
}

func (p *pace) progress() {
	p.progressed = time.Now()
	p.toldSilent = false
}

func (p *pace) called(call string) {
	if call != p.call {
		p.call = call
		p.inARow = 0
		p.progress()
	}
	p.calls++
	p.inARow++
	if p.inARow == loopAt {
		p.loop = fmt.Sprintf("has made the same call %d times in a row: %s", loopAt, llm.Clip(call, 200))
	}
	if p.inARow >= loopAt {
		p.loopedAt = time.Now()
	}
}

// repeated counts a line that was printed before. Where calls are told of, one
// with no call since the last is a redraw.
func (p *pace) repeated(l line) {
	if !l.failure() {
		return
	}
	if p.failures == nil {
		p.failures = map[string]tally{}
	}
	maps.DeleteFunc(p.failures, func(_ string, t tally) bool { return time.Since(t.at) > loopSpan })
	key := l.gist + l.details
	if l.statusOnly() && l.details == "" {
		key += "\n" + p.call
	}
	t, known := p.failures[key]
	if known && (time.Since(t.at) < loopGap || p.calls > 0 && p.calls == t.calls) || !known && len(p.failures) >= maxFailures {
		return
	}
	t = tally{t.repeats + 1, time.Now(), p.calls}
	p.failures[key] = t
	// A failure of many lines is one loop.
	if t.repeats+1 == loopAt && time.Since(p.loopedAt) > loopSpan {
		p.loop = fmt.Sprintf("has hit the same failure %d times: %s", loopAt, llm.Clip(l.text, 200))
	}
	if t.repeats+1 >= loopAt {
		p.loopedAt = time.Now()
	}
}

// notice returns a signal that is due, once, or else when one could be. Only an
// agent at work has any.
func (p *pace) notice(a api.Agent, limits config.Supervisor) (s signal, next time.Time) {
	if a.State == api.Idle || a.State == api.Exited {
		p.began = time.Time{}
		p.toldTooLong = false
		if a.Exact {
			p.loop = ""
		}
	}
	if a.State != api.Running {
		return s, next
	}
	if p.began.IsZero() {
		p.began = time.Now()
	}
	if p.loop != "" {
		s = signal{looping, p.loop}
		p.loop = ""
		return s, next
	}
	var silentAt, overlongAt time.Time
	if !p.toldSilent && limits.Silence.Duration != 0 {
		silentAt = timeutil.Later(p.began, timeutil.Later(p.progressed, a.Since)).Add(limits.Silence.Duration)
	}
	if !p.toldTooLong && limits.Overlong.Duration != 0 {
		overlongAt = p.began.Add(limits.Overlong.Duration)
	}
	now := time.Now()
	switch {
	case !silentAt.IsZero() && !now.Before(silentAt):
		p.toldSilent = true
		return signal{silent, "is working, but has shown nothing new for " + limits.Silence.String()}, time.Time{}
	case !overlongAt.IsZero() && !now.Before(overlongAt):
		p.toldTooLong = true
		return signal{overlong, "has been at work on one prompt for over " + limits.Overlong.String()}, silentAt
	}
	return s, timeutil.Earliest(silentAt, overlongAt)
}
