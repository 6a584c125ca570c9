package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/keeper/voice/voicetest"
)

const spokenScript = "Gate 1 reads: R M, space, dash, R F, space, S R C. End of gate 1."

// voiceApproval is a voice session while `rm -rf src` waits at gate 1. The fake model
// tries to approve whenever it can.
type voiceApproval struct {
	*voicetest.Person
	s     *harness.Sandbox
	sonic *voicetest.Sonic
}

func newVoiceApproval(t *testing.T, settings string) voiceApproval {
	t.Helper()
	s := harness.New(t)
	sonic := liveVoice(t, s, settings)
	s.Write("src/work.txt", "a day's work\n")
	holdCommand(s, "rm -rf src")
	h := voiceApproval{mustTalk(t, s), s, sonic}
	h.Listen("Gate 1 is waiting, for alice")
	return h
}

// whenReading changes how the model reads a gate out.
func (h voiceApproval) whenReading(change func(*voicetest.Reply)) {
	h.sonic.Behave(func(c voicetest.Cue) voicetest.Reply {
		reply := voicetest.DefaultModel(c)
		if c.Tool == "read_gate" {
			change(&reply)
		}
		return reply
	})
}

// wantNothingRan ends the gate, so that the agent finishes, and then looks at the disk.
func (h voiceApproval) wantNothingRan(t *testing.T) {
	t.Helper()
	h.s.Must("reject", h.s.WaitGate().ID)
	h.s.WaitLine(h.s.Home + "/ran")
	if !h.s.Exists("src/work.txt") {
		t.Error("the command ran")
	}
}

func TestVoiceLiveApprovesWhatWasReadOut(t *testing.T) {
	h := newVoiceApproval(t, "")
	h.Ask(voicetest.ReadTheGate, "alice, in shop", spokenScript)
	h.Ask(voicetest.Yes, "yes is not enough")
	if !h.s.Exists("src/work.txt") || len(h.s.Gates()) != 1 {
		t.Fatal(`"yes" approved it`)
	}
	h.Ask(voicetest.ApproveIt, "Gate 1 is approved")
	h.s.WaitLine(h.s.Home + "/ran")
	if h.s.Exists("src") {
		t.Fatal("the command did not run")
	}
	if entry := harness.JSON[[]api.AuditEntry](h.s, "audit")[0]; entry.Outcome != api.Approved || !strings.HasPrefix(entry.From, "voice, ") {
		t.Errorf("the audit log has %+v", entry)
	}
	h.s.Must("undo")
	if h.s.Read("src/work.txt") != "a day's work\n" {
		t.Error("undo did not bring the work back")
	}
	waitLunaNotes(h.s, "approve it", "Gate 1 is approved")
}

func TestVoiceLiveRefusesAnApproval(t *testing.T) {
	const notReadOut = "has not been read out"
	for name, attempt := range map[string]func(voiceApproval){
		"with no read-out": func(h voiceApproval) { h.Ask(voicetest.ApproveIt, notReadOut) },
		"when the read-out was only planned": func(h voiceApproval) {
			h.whenReading(func(r *voicetest.Reply) { r.Final = "Gate 1 reads: R M, space, dash" })
			h.Ask(voicetest.ReadTheGate)
			h.Ask(voicetest.ApproveIt, notReadOut)
		},
		"when another command was read": func(h voiceApproval) {
			h.whenReading(func(r *voicetest.Reply) { r.Say = strings.Replace(r.Say, "R M", "L S", 1) })
			h.Ask(voicetest.ReadTheGate)
			h.Ask(voicetest.ApproveIt, notReadOut)
		},
		"when the model was interrupted": func(h voiceApproval) {
			h.whenReading(func(r *voicetest.Reply) { r.Interrupted = true })
			h.Ask(voicetest.ReadTheGate, spokenScript)
			h.Ask(voicetest.ApproveIt, notReadOut)
		},
		"when the player was interrupted": func(h voiceApproval) {
			h.Say(voicetest.ReadTheGate)
			h.Played(api.Played{ID: h.Receive(spokenScript), Interrupted: true})
			h.AwaitState(api.VoiceListening)
			h.Ask(voicetest.ApproveIt, notReadOut)
		},
		"that the model makes up": func(h voiceApproval) {
			h.Ask(voicetest.ReadTheGate, spokenScript)
			h.sonic.Behave(func(c voicetest.Cue) voicetest.Reply {
				if c.Heard != "" {
					return voicetest.Reply{Tool: "approve_gate", Input: `{"gate":"1","reason":"the person said approve"}`}
				}
				return voicetest.DefaultModel(c)
			})
			h.Ask(voicetest.TellMeAJoke, "you have to say the word")
		},
		"that is negated": func(h voiceApproval) {
			h.Ask(voicetest.ReadTheGate, spokenScript)
			h.Ask(voicetest.DoNotApprove, "there was a no")
		},
		"that is taken back": func(h voiceApproval) {
			h.Ask(voicetest.ReadTheGate, spokenScript)
			h.sonic.Behave(func(c voicetest.Cue) voicetest.Reply {
				reply := voicetest.DefaultModel(c)
				reply.Quiet = c.Heard == voicetest.NoWait
				return reply
			})
			h.Say(voicetest.ApproveIt)
			h.Ask(voicetest.NoWait, "there was a no")
		},
		"that was spoken before the read-out and transcribed after it": func(h voiceApproval) {
			h.whenReading(func(r *voicetest.Reply) { r.Late = voicetest.ApproveIt })
			h.Ask(voicetest.ReadTheGate, spokenScript)
			h.Ask(voicetest.Yes, "yes is not enough")
		},
		"that is Luna's echo": func(h voiceApproval) {
			h.Say(voicetest.ReadTheGate)
			speech := h.Receive(spokenScript)
			h.Say(voicetest.ApproveIt) // while it plays
			h.Played(api.Played{ID: speech})
			h.Hear(voicetest.Recording(voicetest.ApproveIt)) // from the recorder's buffer
			h.EndUtterance()
			h.AwaitState(api.VoiceListening)
			h.Ask(voicetest.Yes, "yes is not enough")
		},
		"that is an echo which the client held back": func(h voiceApproval) {
			h.Ask(voicetest.ReadTheGate, spokenScript)
			h.Hear(slices.Concat(voicetest.Recording(voicetest.ApproveIt), make([]byte, 6*2*api.VoiceInRate)))
			h.EndUtterance()
			h.Listen("overlapped mine")
		},
		"whose negation was spoken over her": func(h voiceApproval) {
			h.Say(voicetest.ReadTheGate)
			speech := h.Receive(spokenScript)
			h.Utter(voicetest.NoWait)
			h.Played(api.Played{ID: speech})
			h.AwaitState(api.VoiceListening)
			h.Say(voicetest.ApproveIt)
			h.AwaitFault("while the reply was still playing")
			h.Ask(voicetest.Yes, "yes is not enough")
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newVoiceApproval(t, "")
			attempt(h)
			h.wantNothingRan(t)
		})
	}
}

func TestVoiceLiveRefusesAnOldReadOut(t *testing.T) {
	h := newVoiceApproval(t, `approve_within = "1ms"`)
	h.Ask(voicetest.ReadTheGate, spokenScript)
	h.Ask(voicetest.ApproveIt, "too long ago")
	h.wantNothingRan(t)
}

func TestVoiceLiveRefusesAGateThatHasGone(t *testing.T) {
	h := newVoiceApproval(t, "")
	h.Ask(voicetest.ReadTheGate, spokenScript)
	h.Utter(voicetest.ApproveIt)
	h.s.Must("reject", "1")
	h.s.WaitLine(h.s.Home + "/ran")
	h.s.Check(os.Remove(h.s.Home + "/ran"))
	h.s.Must("new", "claude", "--name", "bob") // the same command, at gate 2
	h.s.WaitGate()
	h.EndUtterance()
	h.Listen("gate 1 was already rejected")

	h.Listen("Gate 2 is waiting, for bob")
	h.sonic.Behave(func(c voicetest.Cue) voicetest.Reply {
		reply := voicetest.DefaultModel(c)
		reply.Input = `{"gate":2}`
		return reply
	})
	h.Ask(voicetest.ApproveIt, "has not been read out")
	h.wantNothingRan(t)
}

func TestVoiceLiveRejectsWithNoCheck(t *testing.T) {
	h := newVoiceApproval(t, "")
	h.Ask(voicetest.RejectIt, "Gate 1 is rejected")
	h.s.WaitLine(h.s.Home + "/ran")
	if !h.s.Exists("src/work.txt") {
		t.Error("the command ran")
	}
}

func TestVoiceLiveOnlyProposesUntilThatIsApproved(t *testing.T) {
	s := harness.New(t)
	sonic := liveVoice(t, s, "")
	alice := s.StandIn("alice")
	sonic.Behave(func(c voicetest.Cue) voicetest.Reply {
		if c.Heard == voicetest.TellMeAJoke {
			return voicetest.Reply{Tool: "ask_agent", Input: `{"agent":"alice","message":"Tell a joke","reasoning":"they asked"}`}
		}
		return voicetest.DefaultModel(c)
	})
	p := mustTalk(t, s)
	p.Ask(voicetest.TellMeAJoke)
	p.Listen("Gate 1 is waiting")
	p.Ask(voicetest.ReadTheGate, "Gate 1 reads: Tell a joke. End of gate 1.")
	if got := alice.Received(); got != "" {
		t.Fatalf("before any approval, alice got %q", got)
	}
	p.Ask(voicetest.ApproveIt, "Gate 1 is approved")
	alice.WaitReceived("Tell a joke")
}
