package tui

import (
	"testing"
	"time"
)

func TestInputBegunOnALostLinkIsDroppedUntilAPause(t *testing.T) {
	withBox(t, func(r *rig, box *remoteServer) {
		r.m.Focus("bob")
		box.cut(r)
		r.press("x")
		box.unreachable.Store(false)
		for range 40 {
			r.wait(500 * ms)
			r.press("x")
		}
		r.shows("Connected again")
		if len(box.typed) != 0 {
			t.Fatalf("the box was sent the end of the line: %v", box.typed)
		}
		r.wait(time.Second)
		r.press("y")
		if len(box.typed) != 1 {
			t.Errorf("after a pause the box was sent %v", box.typed)
		}
	})
}
