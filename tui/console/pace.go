package console

import (
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"conduit/internal/broadcast"
)

// A write succeeds long before a slow terminal has the bytes: the PTY, sshd and TCP each
// hold seconds of them, and a key's echo would wait behind it all. So a question follows
// the pictures, and its answer says that the terminal has got that far.
const (
	probe = ansi.RequestPrimaryDeviceAttributes
	// probeEvery is how many bytes go between questions.
	probeEvery = 1 << 10
	// With maxInFlight bytes on their way, the next picture waits.
	maxInFlight = 4 << 10
	// After answerTimeout the answers are taken to be lost.
	answerTimeout = 2 * time.Second
)

// Drained is the event of a terminal that was busy, and is no longer.
type Drained struct{}

// pacer counts the bytes that the terminal has not reached. It is safe for concurrent use.
type pacer struct {
	mu sync.Mutex
	// answers is set once the terminal has answered. One that never does is never busy.
	answers bool
	// unprobed counts the bytes since the last question, and probed those before each
	// that is still open.
	unprobed int
	probed   []int
	// waitingSince is the time of the last answer, or of the question after it.
	waitingSince time.Time
	answered     broadcast.Signal
}

// send counts bytes, and reports whether a question is to follow them.
func (p *pacer) send(n int) (ask bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unprobed += n
	if !p.answers || p.unprobed < probeEvery {
		return false
	}
	if len(p.probed) == 0 || time.Since(p.waitingSince) >= answerTimeout {
		p.probed = nil
		p.waitingSince = time.Now()
	}
	p.probed = append(p.probed, p.unprobed)
	p.unprobed = 0
	return true
}

// receive takes an answer, and reports whether that has ended a wait.
func (p *pacer) receive() (drained bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.answered.Raise()
	wasBusy := p.inFlight() >= maxInFlight
	p.answers = true
	p.waitingSince = time.Now()
	if len(p.probed) > 0 {
		p.probed = p.probed[1:]
	}
	return wasBusy && p.inFlight() < maxInFlight
}

func (p *pacer) inFlight() (total int) {
	for _, n := range p.probed {
		total += n
	}
	return total
}

// waitUntil is when to stop waiting for so many bytes, or zero if fewer are on their way.
func (p *pacer) waitUntil(bytes int) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.inFlight() < bytes {
		return time.Time{}
	}
	return p.waitingSince.Add(answerTimeout)
}

// awaitAnswers keeps them from being typed into the next program.
func (p *pacer) awaitAnswers() {
	for {
		answered := p.answered.Next()
		wait := time.Until(p.waitUntil(1))
		if wait <= 0 {
			return
		}
		select {
		case <-answered:
		case <-time.After(wait):
		}
	}
}

// BusyFor is how long the next picture should wait at most. Drained ends the wait sooner.
func (c *Console) BusyFor() time.Duration { return max(time.Until(c.pacer.waitUntil(maxInFlight)), 0) }
