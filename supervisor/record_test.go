package supervisor

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/internal/evidence"
)

// hook gives alice a hook.
func (r *rig) hook() {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.agents[0].Guard = api.GuardHook
}

// log adds a turn of alice's, with one call.
func (r *rig) log(prompt, result string, ended bool) {
	r.Prompted("alice")
	r.lock.Lock()
	r.turns = append(r.turns, evidence.Turn{
		Number: len(r.turns) + 1, Task: "Add an age filter", Prompt: prompt, Ended: ended,
		Calls: []evidence.Call{{Tool: "Bash", Text: "make", Finished: true, Result: result}},
	})
	r.lock.Unlock()
	r.Called("alice", "make")
	if ended {
		r.Recorded("alice")
	}
}

func TestHookedAgentIsReadFromItsRecordAtATurnsEnd(t *testing.T) {
	inRig(t, on, func(r *rig) {
		r.hook()
		r.print("alice", "only on the screen")
		r.advance(time.Minute)
		r.wantReadings(0)

		r.log("keep the API", "first result", true)
		r.advance(time.Minute)
		r.wantBrief(0, "first result")
		r.log("yes, go on", "second result", true)
		r.log("and more", "third result", true)
		r.advance(time.Minute)
		r.wantBrief(1, "Add an age filter", "keep the API", "yes, go on", "second result", "third result")
		if strings.Contains(r.briefs[1], "first result") || strings.Contains(r.briefs[0], "only on the screen") {
			r.Errorf("it sent %q", r.briefs)
		}
		if !r.review(r.Context()).IsZero() {
			r.Error("a timer is armed")
		}
	})
}

func TestLongTurnIsReadAtIntervalsAndOnAFlag(t *testing.T) {
	inRig(t, on, func(r *rig) {
		r.hook()
		r.log("work", "so far", false)
		r.advance(longTurn - time.Second)
		r.wantReadings(0)
		r.advance(time.Second)
		r.wantBrief(0, "still running", "so far")
		r.Recorded("alice")
		r.advance(20 * time.Second)
		r.wantBrief(1, "so far")
	})
}

func TestModelLooksBackAndProposesARewind(t *testing.T) {
	inRig(t, on, func(r *rig) {
		r.hook()
		var turn, file string
		r.answer = func(ctx context.Context, use tools) error {
			turn, _ = use("read_turn", `{"turn":1}`)
			file, _ = use("read_file", `{"path":"a.go","line":2}`)
			_, _ = use("propose_rewind", `{"agent":"bob","turn":2,"message":"Redo it.","reasoning":"Why."}`)
			return report(Noise, "")(ctx, use)
		}
		r.log("one", "first result", true)
		r.log("two", "second result", true)
		r.advance(time.Minute)
		r.wantActions("rewind alice 2", "propose alice Redo it. (Why.)", "note alice proposal: Proposal 1, to rewind alice to before turn 2: Redo it.")
		if !strings.Contains(turn, "first result") || file != "two of alice/a.go" {
			r.Errorf("it read %q and %q", turn, file)
		}
	})
}

func TestNoHourCostsMoreThanThirtyCalls(t *testing.T) {
	for calls := 1; calls <= maxCalls; calls++ {
		inRig(t, on, func(r *rig) {
			r.hook()
			r.calls = calls
			for i := range 240 {
				r.log("work", fmt.Sprint("result ", i), true)
				r.advance(15 * time.Second)
			}
			made := len(r.briefs) * calls
			r.Logf("at %d a reading, the first hour took %d calls", calls, made)
			if made > 30 || made < 20 {
				r.Error("that is not between 20 and 30")
			}
			r.advance(15 * time.Minute)
			r.wantBrief(len(r.briefs)-1, "result 239")
		})
	}
}

func TestLineThatDiffersOnlyInAnOperatorIsNew(t *testing.T) {
	inRig(t, on, func(r *rig) {
		r.print("alice", "return age < 30", "return age > 30")
		r.advance(time.Minute)
		r.wantBrief(0, "age < 30", "age > 30")
	})
}

func TestWorkerThatIsRemovedAtOnceIsStillRead(t *testing.T) {
	inRig(t, on, func(r *rig) {
		r.hook()
		r.log("do the card", "its result", true)
		r.advance(time.Second)
		r.lock.Lock()
		r.agents = nil
		r.lock.Unlock()
		r.Removed("alice")
		r.advance(time.Hour)
		r.wantBrief(0, "its result")
		if r.watchOf("alice") != nil {
			r.Error("alice is not forgotten")
		}
	})
}
