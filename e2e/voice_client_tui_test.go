package e2e

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/keeper/voice/voicetest"
)

func TestVoicePushToTalkInTheTUI(t *testing.T) {
	for _, cols := range []int{40, 120} {
		t.Run(fmt.Sprint(cols), func(t *testing.T) {
			s := harness.New(t)
			d := newFakeAudio(s)
			whisper := onWhisper(t, s, "")
			alice := s.StandIn("alice")
			term := s.Attach(cols, 20)
			term.WaitFor("alice")

			d.set("slow")
			term.Keys("C-b", "t")
			term.WaitFor("Opening mic", "Your voice goes to")
			d.unset("slow")
			term.WaitFor("● Listening")
			term.Shoot(fmt.Sprint("voice-listening-", cols))
			// Neither a notice nor typing hides the sign, and keys are still the agent's.
			term.Keys("C-b", "Q", "h", "i")
			term.WaitFor("Nothing is bound", "● Listening")
			alice.WaitReceived("hi")

			d.set("held")
			d.say(voicetest.Status)
			screen := term.WaitFor("You: Status.", "Luna: ", "♪ Speaking", "cut off")
			term.Shoot(fmt.Sprint("voice-speaking-", cols))
			if strings.Contains(screen, "grumble") {
				t.Errorf("a program's stderr is on the screen:\n%s", screen)
			}
			d.waitClosed()
			term.Keys("C-b", "t")
			term.WaitGone("Speaking")

			term.Keys("C-b", "t")
			term.WaitFor("● Listening")
			term.Keys("C-b", "d")
			term.WaitExit()
			d.waitClosed()
			wantHeard(t, whisper.Heard(), voicetest.Status)
		})
	}
}

func TestVoiceApprovesTheGateInTheModal(t *testing.T) {
	s := harness.New(t)
	d := newFakeAudio(s)
	onSonic(t, s)
	_, proceed := aboutToDelete(s, s.StandIn("alice"))
	s.WaitGate()
	proceed()
	term := s.Attach(40, 24)
	term.WaitFor("rm -rf build", "pprove")

	// She first says that the gate waits, and then the key's turn begins.
	d.set("held")
	term.Keys("C-b", "t")
	term.WaitFor("♪ Speaking")
	d.unset("held")
	turn := func(phrase voicetest.Phrase) {
		term.WaitFor("● Listening", "rm -rf build")
		term.Shoot("voice-gate-listening")
		d.set("held")
		d.say(phrase)
		term.WaitFor("♪ Speaking")
		term.Shoot("voice-gate-" + strings.Fields(string(phrase))[0])
		d.unset("held")
		term.WaitGone("Speaking")
	}
	turn(voicetest.ReadTheGate)
	if !s.Exists(artifact) {
		t.Fatal("the command ran before it was approved")
	}
	term.Keys("C-b", "t")
	turn(voicetest.ApproveIt)
	s.Until("the command has run", func() bool { return !s.Exists(artifact) })
}

func TestVoiceErrorsInTheTUI(t *testing.T) {
	s := harness.New(t)
	d := newFakeAudio(s)
	s.StandIn("alice")
	term := s.Attach(40, 20)
	term.WaitFor("alice")
	term.Keys("C-b", "t")
	term.WaitFor("voice is not set up")
	term.Shoot("voice-not-set-up")

	onWhisper(t, s, "")
	term.Keys("C-b", "t")
	term.WaitFor("● Listening")
	s.Crash()
	term.WaitFor("lost the connection")
	d.waitClosed()
}
