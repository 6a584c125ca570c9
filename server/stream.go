package server

import (
	"context"
	"sync"
	"time"

	"conduit/agent"
	"conduit/agent/pane"
	"conduit/internal/api"
	"conduit/internal/broadcast"
)

const (
	// frameGap is the least time between frames of the pane in focus, unless a key was
	// typed into it within echoWithin.
	frameGap   = 16 * time.Millisecond
	echoWithin = 50 * time.Millisecond
	// The other panes' frames go out together at each tick, which costs both ends one
	// wake-up for all of them.
	tick = time.Second / 15
	// Within busyFor of a frame such a pane is looked at each tick, and its output wakes nobody.
	busyFor = 3 * tick
)

// stream sends one pane's frames to one terminal, while it is shown there.
type stream struct {
	terminal *terminal
	id       string
	agent    *agent.Agent
	stop     context.CancelFunc // nil while it is not shown
	// running keeps a stopped run's last frame ahead of the next run's first.
	running sync.Mutex
	// typed cuts the gap after a frame short.
	typed broadcast.Signal
	// packed is reused for each frame.
	packed []byte
}

func (s *stream) setShown(shown bool) {
	switch {
	case shown && s.stop == nil:
		var ctx context.Context
		ctx, s.stop = context.WithCancel(s.terminal.caller.connected)
		go s.run(ctx)
	case !shown && s.stop != nil:
		s.stop()
		s.stop = nil
	}
}

// run sends each frame as the change from the last one sent, so that however long
// a send blocks, the next frame is the latest screen.
func (s *stream) run(ctx context.Context) {
	s.running.Lock()
	defer s.running.Unlock()
	var sent api.Screen
	var sentAt time.Time
	for ctx.Err() == nil {
		painted := s.agent.Painted()
		typed := s.typed.Next()
		picture := s.agent.Picture()
		if frame, changed := sent.Diff(picture.Screen, s.terminal.packed); changed {
			frame.Agent = s.id
			sent = picture.Screen
			sentAt = time.Now()
			if err := s.send(frame); err != nil {
				return
			}
		}
		if s.focused() || time.Since(sentAt) > busyFor {
			awaitChange(ctx, painted, picture.Stale)
		}
		if wait := s.waitBefore(sentAt, picture.LastInput); wait > 0 {
			select {
			case <-typed:
			case <-time.After(wait):
			}
		}
	}
}

// awaitChange waits for output, or for the time in which a stale picture may be shown to pass.
func awaitChange(ctx context.Context, painted <-chan struct{}, stale bool) {
	var timeout <-chan time.Time
	if stale {
		timeout = time.After(pane.UpdateTimeout)
	}
	select {
	case <-painted:
	case <-timeout:
	case <-ctx.Done():
	}
}

func (s *stream) focused() bool { return s.terminal.view.Load().Focus == s.id }

func (s *stream) send(frame api.Frame) error {
	if !s.terminal.packed {
		return api.Painted.Send(s.terminal.caller.conn, frame)
	}
	s.packed = frame.Pack(s.packed[:0])
	return api.PaintedPacked.Send(s.terminal.caller.conn, s.packed)
}

// waitBefore is how long the next frame waits.
func (s *stream) waitBefore(lastFrame, lastInput time.Time) time.Duration {
	now := time.Now()
	switch {
	case !s.focused():
		return now.Truncate(tick).Add(tick).Sub(now)
	case now.Sub(lastInput) < echoWithin:
		return 0
	}
	return lastFrame.Add(frameGap).Sub(now)
}

// expectEcho has the next frame of a pane sent without a gap.
func (t *terminal) expectEcho(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s := t.streams[id]; s != nil {
		s.typed.Raise()
	}
}
