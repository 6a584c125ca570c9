package supervisor

import (
	"fmt"
	"maps"
	"time"

	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/internal/timeutil"
	"conduit/store/config"
)

const (
	// loopThreshold is how many times the same thing makes a loop.
	loopThreshold = 4
	// Failures closer than loopGap are one command's, and further than loopSpan are unrelated.
	loopGap  = time.Second
	loopSpan = 10 * time.Minute
	// maxFailures is how many different failures are counted at once.
	maxFailures = 64
)

// signalKind is a way of being stuck that needs no model to notice.
type signalKind int

const (
	silent signalKind = iota + 1
	looping
	overlong
)

// signal is a sign that an agent is stuck, with a sentence that describes it.
type signal struct {
	kind signalKind
	text string
}

// stuckDetector watches one prompt's work for silence, loops and excessive length.
type stuckDetector struct {
	began, progressed                 time.Time
	silenceReported, overlongReported bool

	failures map[string]failureCount
	// call is the latest tool call that the hook reported. calls counts all calls, and inARow
	// the consecutive repeats of this one.
	call          string
	calls, inARow int
	// loop describes a loop that was detected and has not been reported.
	loop     string
	loopedAt time.Time
}

type failureCount struct {
	repeats int
	at      time.Time
}

func (p *stuckDetector) recordProgress() {
	p.progressed = time.Now()
	p.silenceReported = false
}

func (p *stuckDetector) recordCall(call string) {
	if call != p.call {
		p.call = call
		p.inARow = 0
		p.recordProgress()
	}
	p.calls++
	p.inARow++
	if p.inARow == loopThreshold {
		p.loop = fmt.Sprintf("has made the same call %d times in a row: %s", loopThreshold, llm.Clip(call, 200))
	}
	if p.inARow >= loopThreshold {
		p.loopedAt = time.Now()
	}
}

// recordRepeat counts a failure line that was printed before.
func (p *stuckDetector) recordRepeat(l line) {
	if !l.isFailure() {
		return
	}
	if p.failures == nil {
		p.failures = map[string]failureCount{}
	}
	maps.DeleteFunc(p.failures, func(_ string, t failureCount) bool { return time.Since(t.at) > loopSpan })
	key := l.normalized + l.details
	t, known := p.failures[key]
	if known && time.Since(t.at) < loopGap || !known && len(p.failures) >= maxFailures {
		return
	}
	t = failureCount{t.repeats + 1, time.Now()}
	p.failures[key] = t
	// A failure of many lines is one loop.
	if t.repeats+1 == loopThreshold && time.Since(p.loopedAt) > loopSpan {
		p.loop = fmt.Sprintf("has hit the same failure %d times: %s", loopThreshold, llm.Clip(l.text, 200))
	}
	if t.repeats+1 >= loopThreshold {
		p.loopedAt = time.Now()
	}
}

// takeSignal returns a signal that is due and marks it as reported, or else returns when
// the next could be due. Only a running agent has signals.
func (p *stuckDetector) takeSignal(a api.Agent, limits config.Supervisor) (s signal, next time.Time) {
	if a.State == api.Idle || a.State == api.Exited {
		p.began = time.Time{}
		p.overlongReported = false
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
	if !p.silenceReported && limits.Silence.Duration != 0 {
		silentAt = timeutil.Later(p.began, timeutil.Later(p.progressed, a.Since)).Add(limits.Silence.Duration)
	}
	if !p.overlongReported && limits.Overlong.Duration != 0 {
		overlongAt = p.began.Add(limits.Overlong.Duration)
	}
	now := time.Now()
	switch {
	case !silentAt.IsZero() && !now.Before(silentAt):
		p.silenceReported = true
		return signal{silent, "is working, but has shown nothing new for " + limits.Silence.String()}, time.Time{}
	case !overlongAt.IsZero() && !now.Before(overlongAt):
		p.overlongReported = true
		return signal{overlong, "has been at work on one prompt for over " + limits.Overlong.String()}, silentAt
	}
	return s, timeutil.Earliest(silentAt, overlongAt)
}
