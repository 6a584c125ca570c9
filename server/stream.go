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

// After a frame, the next waits for frameGap and a rowGap for each row changed, unless
// it may be a key's echo. So a flood leaves the client time for the other panes.
const (
	frameGap   = 12 * time.Millisecond
	rowGap     = 500 * time.Microsecond
	echoWithin = 50 * time.Millisecond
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
	for ctx.Err() == nil {
		painted := s.agent.Painted()
		typed := s.typed.Next()
		picture := s.agent.Picture()
		if frame, changed := sent.Diff(picture.Screen); changed {
			frame.Agent = s.id
			sent = picture.Screen
			if err := api.Painted.Send(s.terminal.caller.conn, frame); err != nil {
				return
			}
			if time.Since(picture.LastInput) > echoWithin {
				select {
				case <-time.After(frameGap + rowGap*time.Duration(len(frame.Rows))):
				case <-typed:
				}
			}
		}
		var timeout <-chan time.Time
		if picture.Stale {
			timeout = time.After(pane.UpdateTimeout)
		}
		select {
		case <-painted:
		case <-timeout:
		case <-ctx.Done():
		}
	}
}

// expectEcho has the next frame of a pane sent without a gap.
func (t *terminal) expectEcho(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s := t.streams[id]; s != nil {
		s.typed.Raise()
	}
}
