package tui

import (
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/layout"
)

var (
	claimFlag = api.TurnFlag{
		Kind: api.FlagUnverifiedClaim, Text: "says tests pass, but `go test | tail` failed", Call: 41,
		Message: "You said that the tests pass, but your last run of `go test | tail` failed. Run them again, and fix what fails.",
	}
	outsideFlag  = api.TurnFlag{Kind: api.FlagOutsideCheckout, Text: "wrote login.go elsewhere", Path: "login.go", Message: "Stay inside."}
	questionFlag = api.TurnFlag{Kind: api.FlagQuestion, Text: "Which database?"}
)

func flagRoutes(mux *rpc.Mux[*rig]) {
	answer(mux, api.SendMessage, func(r *rig, message api.Message) api.Delivery {
		record(r, &r.messages, message)
		return api.Delivery{Delivered: true}
	})
	answer(mux, api.DismissFlag, func(r *rig, agent string) rpc.None {
		record(r, &r.dismissed, agent)
		return rpc.None{}
	})
}

// flaggedTurns has a long second turn with these flags.
func flaggedTurns(flags ...api.TurnFlag) []api.Turn {
	now := time.Now()
	reads := slices.Repeat([]api.TurnCall{{Tool: "Read", Text: "cart.go"}}, 40)
	test := api.TurnCall{Tool: "Bash", Text: "go test | tail", Result: "1\n2\n3\nFAIL login\n5\n6\n7\n8\n9"}
	return []api.Turn{{Number: 1, Prompt: "add a cart", Started: now, Ended: &now}, {
		Number: 2, Prompt: "fix the login", Reply: "All tests pass.", Started: now, Ended: &now, Flags: flags,
		Calls: slices.Concat(reads, []api.TurnCall{test}, reads), Files: []api.TurnFile{{Path: "login.go", Change: api.FileModified}},
	}}
}

// flag ends an agent's second turn with flags, of which the last is the gravest.
func (r *rig) flag(agent int, flags ...api.TurnFlag) {
	r.change(func(w *api.World) {
		r.turns = flaggedTurns(flags...)
		w.Agents[agent].State = api.Idle
		w.Agents[agent].Mark = api.Finished
		w.Agents[agent].Flag = api.AgentFlag{TurnFlag: flags[len(flags)-1], Turn: 2, More: len(flags) - 1}
	})
}

func (r *rig) wantMessages(want ...api.Message) {
	r.Helper()
	if !slices.Equal(r.messages, want) {
		r.Fatalf("the messages are %+v, want %+v", r.messages, want)
	}
}

func TestFlagTakesThePlaceOfFinished(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.flag(0, outsideFlag, claimFlag)
		r.shows("! flagged", "1 flagged", "! "+claimFlag.Text+" (+1 more)", "! flag ")
		r.lacks("finished")
		r.change(func(w *api.World) { w.Agents[0].State = api.Running })
		r.shows("! flagged, working")
		r.flag(0, questionFlag)
		r.shows("◇ asks you", "1 needs you", "? Which database?")
		r.lacks("finished")
	})
}

func TestFlagShowsOnTheBoardsCard(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.m.layout().Mode = layout.Board
		r.flag(0, claimFlag)
		r.shows("Needs you 1", "! flagged", "! says tests pass")
	})
}

func TestFlagKeyFindsAFlagOnAnotherAgent(t *testing.T) {
	attached(t, agents("alice", "bob", "carol"), func(r *rig) {
		r.press("prefix !")
		r.shows("No agent here has a flag.")
		r.flag(1, claimFlag)
		r.press("prefix !")
		r.shows("Turn 2 · bob")
		r.flag(2, claimFlag)
		r.press("esc esc prefix 3 prefix !")
		r.shows("Turn 2 · carol")
	})
}

func TestFlagEvidenceGoesToTheCallAndThenTheFile(t *testing.T) {
	for _, size := range [][2]int{{110, 30}, {40, 14}} {
		attached(t, agents("alice"), func(r *rig) {
			r.resize(size[0], size[1])
			r.flag(0, outsideFlag, claimFlag)
			r.shows("! says tests pass")
			r.press("prefix !")
			r.shows("Turn 2 · alice", "! says tests pass", "▸ ! Bash  go test | tail", "│ FAIL login")
			r.press("e")
			r.shows("! wrote login.go elsewhere", "+ return true")
			r.press("m enter")
			r.wantMessages(api.Message{Agent: "alice", Text: "Stay inside."})
			r.press("x")
			r.shows("Dismissed the flag on alice.")
			r.press("esc")
			r.shows("says tests pass")
		})
	}
}

func TestFlagKeysWorkInTheListOfNeeds(t *testing.T) {
	attached(t, agents("alice", "bob"), func(r *rig) {
		r.flag(1, claimFlag)
		r.press("prefix G")
		r.shows("! bob flagged", "unverified-claim in turn 2", "e evidence", "m message", "r rewind", "x dismiss")
		r.press("m")
		r.shows("Message · bob", "You said that", "fix what fails.")
		r.press("space G o enter")
		r.wantMessages(api.Message{Agent: "bob", Text: claimFlag.Message + " Go"})
		r.press("prefix G r")
		r.shows("Rewind to before turn 2?")
		r.wait(time.Second)
		r.press("y")
		r.wantRewinds(api.RewindRequest{Agent: "bob", Turn: 2})
		r.press("prefix G x e")
		r.shows("Turn 2 · bob", "FAIL login")
		if !slices.Equal(r.dismissed, []string{"bob"}) {
			t.Errorf("the server dismissed %q", r.dismissed)
		}
	})
}

func TestFlagQuestionStartsWithAnEmptyAnswer(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.flag(0, questionFlag)
		r.press("prefix ! m enter")
		r.shows("Answer · alice", "? Which database?")
		r.press("p g enter")
		r.wantMessages(api.Message{Agent: "alice", Text: "pg"})
	})
}

func TestFlagChangesNothingWhenReadOnly(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.m.options.ReadOnly = true
		r.flag(0, claimFlag)
		r.press("prefix G x m r prefix ! x r m enter")
		r.shows("FAIL login")
		if len(r.messages)+len(r.dismissed)+len(r.rewinds) > 0 {
			t.Errorf("the server was sent %v, %v and %v", r.messages, r.dismissed, r.rewinds)
		}
	})
}

func TestFlagIsHandledOnItsAgentsMachine(t *testing.T) {
	withBox(t, func(r *rig, box *remoteServer) {
		box.world.Agents[0].Flag = api.AgentFlag{TurnFlag: outsideFlag, Turn: 2}
		box.sendWorld(r)
		r.press("prefix G x m enter")
		box.wantMessages(api.Message{Agent: "bob", Text: "Stay inside."})
		if len(box.dismissed) != 1 || len(r.dismissed) != 0 {
			t.Errorf("the box dismissed %q, and home %q", box.dismissed, r.dismissed)
		}
	})
}

func TestFlagAlertsOnce(t *testing.T) {
	withAlerts(t, func(r *rig) {
		r.change(func(w *api.World) {
			w.Agents[1].State = api.Running
			w.Agents[1].Flag = api.AgentFlag{TurnFlag: api.TurnFlag{Kind: api.FlagLoop, Text: "3 rounds"}, Turn: 2}
		})
		r.wantAlerts(time.Minute, 1, 1)
		if !strings.Contains(r.bytes(), "bob (shop) is flagged: 3 rounds") {
			t.Error("the notice lacks the evidence")
		}
		r.flag(1, api.TurnFlag{Kind: api.FlagLoop, Text: "4 rounds"})
		r.press("prefix g prefix 1")
		r.wantAlerts(time.Minute, 1, 1)
		r.shows("1 flagged")
		r.change(func(w *api.World) { w.Agents[1].Flag = api.AgentFlag{} })
		r.wantAlerts(time.Minute, 1, 1)
		r.flag(1, questionFlag)
		r.wantAlerts(time.Minute, 2, 2)
		if !strings.Contains(r.bytes(), "waits for an answer: Which database?") {
			t.Error("the question is not announced as one")
		}
	})
}
