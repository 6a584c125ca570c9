package tui

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

// remoteServer is a second server, whose project and gates have the same IDs as home's.
type remoteServer struct {
	*rig
	unreachable atomic.Bool
}

func withBox(t *testing.T, test func(r *rig, box *remoteServer)) {
	t.Helper()
	box := &remoteServer{}
	attachedWith(t, agents("alice"), func(home *rig) []Machine {
		box.rig = &rig{T: home.T, world: agents("bob")}
		return []Machine{{Name: "box", Connect: func(ctx context.Context) (*rpc.Client, error) {
			if box.unreachable.Load() {
				return nil, errors.New("no route to host")
			}
			return box.dial(ctx)
		}}}
	}, func(r *rig) { test(r, box) })
}

func (box *remoteServer) raiseDropTable(r *rig) {
	box.world.Gates = append(box.world.Gates, api.Gate{
		ID: "1", Agent: "bob", AgentID: "bob", Source: api.SourceHook, Text: "drop table users", Opened: time.Now(),
	})
	box.sendWorld(r)
}

func (box *remoteServer) sendWorld(r *rig) {
	if err := api.WorldChanged.Send(box.server, box.world); err != nil {
		r.Fatal(err)
	}
	r.wait(0)
}

func (box *remoteServer) cut(r *rig) {
	box.unreachable.Store(true)
	_ = box.server.Close()
	r.wait(time.Second)
}

func TestMachinesDecideGatesWithTheSameIDSeparately(t *testing.T) {
	withBox(t, func(r *rig, box *remoteServer) {
		r.raise("1", "alice")
		box.raiseDropTable(r)
		r.wait(2 * time.Second)
		r.shows("alice wants to run", "rm -rf 1", "1 of 2")
		r.press("n")
		r.wait(time.Second)
		r.shows("box:bob wants to run", "drop table users")
		r.press("y")
		r.wantDecisions("1 rejected")
		box.wantDecisions("1 approved")
	})
}

func TestMachineGetsKeysAndSizesOnlyForItsPanes(t *testing.T) {
	withBox(t, func(r *rig, box *remoteServer) {
		r.m.Focus("bob")
		r.press("x")
		r.resize(100, 30)
		r.shows("box:shop")
		if len(r.typed) != 0 || len(box.typed) != 1 {
			t.Errorf("home got %v and the box %v", r.typed, box.typed)
		}
		home, far := r.views[len(r.views)-1], box.views[len(box.views)-1]
		if len(home.Panes) != 0 || home.Focus != "" || len(far.Panes) != 1 || far.Focus != "bob" {
			t.Errorf("home was shown %v and the box %v", home, far)
		}
		r.press("prefix u")
		if len(r.usageCalls) != 0 || len(box.usageCalls) == 0 {
			t.Errorf("the panel asked home %d times and the box %d", len(r.usageCalls), len(box.usageCalls))
		}
	})
}

func TestMachineThatIsLostIsShownSoAndGetsNoLateInput(t *testing.T) {
	withBox(t, func(r *rig, box *remoteServer) {
		r.m.Focus("bob")
		box.raiseDropTable(r)
		r.wait(2 * time.Second)
		box.cut(r)
		r.shows("Connection lost", "link lost")
		r.lacks("drop table users")
		r.press("y")

		r.raise("7", "alice")
		r.wait(5 * time.Second)
		r.press("y")
		r.wantDecisions("7 approved")
		r.press("prefix s")
		r.shows("✗ no route to host")
		r.press("esc")

		box.unreachable.Store(false)
		r.wait(20 * time.Second)
		r.shows("drop table users")
		box.wantDecisions()
		if len(box.typed) != 0 {
			t.Errorf("the box was sent %v", box.typed)
		}
	})
}

func TestMachineThatListsItselfIsShownOnce(t *testing.T) {
	itself := func(home *rig) []Machine { return []Machine{{Name: "box", Connect: home.dial}} }
	attachedWith(t, agents("alice"), itself, func(r *rig) {
		r.press("prefix s")
		r.shows("alice")
		r.lacks("box")
	})
}

func TestPanelsNameTheMachineThatTheyActOn(t *testing.T) {
	for key, title := range map[string]string{
		"S": "Settings · box", "V": "Turn the Supervisor on? · box", "j": "Luna · box", "u": "Usage · box",
		"F": "Files · box", "m": "Chat · box:shop", "a": "Activity · box:shop", "w": "Wiki · box:shop",
		"f": "Shared · box:shop", "b": "Workflow board · box", "v": "─ box:bob ", "c": "New agent in box:shop",
		"x": "Stop box:shop/bob?", "X": "Forget box:shop/bob?", ",": "Rename box:shop/bob",
	} {
		withBox(t, func(r *rig, box *remoteServer) {
			r.press("prefix " + key)
			r.lacks("box")
			r.m.panel = nil
			r.m.Focus("bob")
			box.world.Keeper.Name = "Luna"
			box.sendWorld(r)
			r.press("prefix " + key)
			r.shows(title)
			r.resize(40, 20)
			r.shows(title)
		})
	}
}

func TestGateBehindALostLinkIsNotCountedAsDecided(t *testing.T) {
	withBox(t, func(r *rig, box *remoteServer) {
		r.raise("1", "alice")
		r.raise("2", "alice")
		box.raiseDropTable(r)
		r.wait(2 * time.Second)
		for range 2 {
			r.press("right")
			r.wait(time.Second)
		}
		r.shows("drop table users", "3 of 3")
		box.cut(r)
		r.shows("1 of 2")
		box.unreachable.Store(false)
		r.wait(20 * time.Second)
		r.shows("1 of 3")
	})
}

func TestGateStaysPostponedThroughALostLink(t *testing.T) {
	withBox(t, func(r *rig, box *remoteServer) {
		box.raiseDropTable(r)
		r.wait(2 * time.Second)
		r.press("esc")
		box.cut(r)
		box.unreachable.Store(false)
		r.wait(20 * time.Second)
		r.shows(banner)
		r.lacks(modal)
	})
}

func TestVoiceErrorShowsBesideALostLinkOnAPhone(t *testing.T) {
	withBox(t, func(r *rig, box *remoteServer) {
		r.resize(40, 20)
		r.m.Focus("bob")
		box.cut(r)
		r.wait(time.Minute)
		r.m.voice.fail(r.m, "no microphone")
		r.send(wakeMsg{})
		r.shows("no microphone", "Connection lost")
	})
}
