package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/keeper/voice/voicetest"
)

// speakInto takes one turn in `conduit voice`.
func speakInto(term *harness.Terminal, d fakeAudio, phrase voicetest.Phrase) {
	term.WaitFor("○ Ready")
	term.Keys("Enter")
	term.WaitFor("● Listening")
	d.say(phrase)
	term.WaitGone("● Listening")
}

func TestVoiceCommandOnTheSimplePath(t *testing.T) {
	s := harness.New(t)
	d := newFakeAudio(s)
	whisper := onWhisper(t, s, "")
	s.StandIn("alice")
	term := s.Attach(80, 16, "voice")
	term.WaitFor(strings.TrimPrefix(whisper.URL, "http://"), "○ Ready")
	if s.Exists(d.path("recorder.pid")) {
		t.Error("the microphone was opened before any key")
	}

	d.set("held")
	speakInto(term, d, voicetest.Status)
	term.WaitFor("You: Status.", "Luna: ", "alice", "♪ Speaking")
	term.Shoot("voice-command")
	d.waitSpoken("alice")
	d.waitClosed()
	term.Keys("Space") // the speech program would never end by itself
	if screen := term.WaitFor("○ Ready"); strings.Contains(screen, "grumble") {
		t.Errorf("a program's stderr is on the screen:\n%s", screen)
	}

	term.Keys("Space")
	term.WaitFor("● Listening")
	term.Keys("C-c")
	if code := term.WaitExit(); code != 0 {
		t.Errorf("exit %d", code)
	}
	d.waitClosed()
	wantHeard(t, whisper.Heard(), voicetest.Status)
}

func TestVoiceApprovalIsSpokenFromAnotherMachine(t *testing.T) {
	s := harness.New(t)
	far := s.Another()
	sonic := onSonic(t, far)
	d := newFakeAudio(s)
	_, proceed := aboutToDelete(far, far.StandIn("alice"))
	far.WaitGate()
	proceed()
	d.set("held")
	term := s.Attach(100, 40, "--via", far.Via(), "voice")
	term.WaitFor("♪ Speaking")
	d.unset("held")

	// A read-out that is cut off has not been heard.
	term.WaitFor("○ Ready")
	d.set("held")
	speakInto(term, d, voicetest.ReadTheGate)
	term.WaitFor("You: read the gate", "♪ Speaking")
	term.Keys("Enter")
	term.WaitFor("○ Ready")
	d.unset("held")
	refused := func(phrase voicetest.Phrase) {
		t.Helper()
		before := len(sonic.Cues())
		speakInto(term, d, phrase)
		s.Until("the model has its tool's answer", func() bool { return len(sonic.Cues()) >= before+2 })
		if len(far.Gates()) != 1 || !far.Exists(artifact) {
			t.Fatalf("%q approved the gate", phrase)
		}
	}
	refused(voicetest.ApproveIt)
	refused(voicetest.ReadTheGate)
	refused(voicetest.DoNotApprove)
	refused(voicetest.ReadTheGate)

	speakInto(term, d, voicetest.ApproveIt)
	far.Until("the command has run", func() bool { return !far.Exists(artifact) })
	if s.Read(d.path("played")) == "" {
		t.Error("nothing was played")
	}
}

func TestVoiceNeedsAudioProgramsOnTheClientAlone(t *testing.T) {
	s := harness.New(t)
	far := s.Another()
	withoutAudioPrograms(far)
	whisper := onWhisper(t, far, "")
	d := newFakeAudio(s)
	far.Refuses("install sox, pulseaudio-utils or alsa-utils", "voice")

	d.say(voicetest.Status)
	got := s.Run("--via", far.Via(), "voice")
	if got.Code != 0 || !strings.HasPrefix(got.Stdout, "You: Status.\nLuna: ") || s.Read(d.path("spoken")) == "" {
		t.Error(got)
	}
	wantHeard(t, whisper.Heard(), voicetest.Status)
}

func TestVoiceAnswersToTheWakeWordAlone(t *testing.T) {
	s := harness.New(t)
	d := newFakeAudio(s)
	whisper := onWhisper(t, s, "wake_word = \"what\"\n")
	term := s.Attach(160, 16, "voice", "--wake-word", "Luna")
	term.WaitFor("microphone stays open", `"Luna"`, "● Listening")
	d.say(voicetest.WhatNeedsMe)
	s.Until("it is transcribed", func() bool { return len(whisper.Heard()) == 1 })
	d.say(voicetest.LunaStatus)
	if screen := term.WaitFor("You: ", "Luna: ", "● Listening"); strings.Contains(screen, "needs me") || strings.Count(screen, "Luna: ") != 1 {
		t.Errorf("she answered what was not meant for her:\n%s", screen)
	}
	term.Shoot("voice-hands-free")
	term.Keys("q")
	term.WaitExit()
	d.waitClosed()
	if n := whisper.Requests(); n != 2 {
		t.Errorf("%d uploads for two utterances", n)
	}
}

// With no device to be had, sox records from a file and plays into one.
func TestVoiceThroughRealSoxAndEspeak(t *testing.T) {
	s := harness.New(t)
	s.Needs("sox", "espeak-ng")
	withoutAudioPrograms(s, "sox", "espeak-ng")
	s.Write("said.raw", string(voicetest.Recording(voicetest.Status)))
	words := func(line string) string { return `["` + strings.ReplaceAll(line, " ", `", "`) + `"]` }
	onWhisper(t, s, fmt.Sprintf("record = %s\nplay = %s\n",
		words("sox -D -t raw -r 16000 -e signed -b 16 -c 1 said.raw -t raw - pad 0.5 2"),
		words("sox -t raw -r 24000 -e signed -b 16 -c 1 - reply.wav")))
	if got := s.Run("voice"); got.Code != 0 || !strings.Contains(got.Stdout, "You: Status.") || len(s.Read("reply.wav")) < api.VoiceOutRate {
		t.Errorf("%s\nwith a reply of %d bytes", got, len(s.Read("reply.wav")))
	}
}

func TestVoiceLeavesNoRecorderBehind(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(*harness.Sandbox, harness.Process)
		code int
		says string
	}{
		"interrupted": {end: func(_ *harness.Sandbox, client harness.Process) { client.Signal(syscall.SIGINT) }},
		"killed":      {end: func(_ *harness.Sandbox, client harness.Process) { client.Kill() }, code: -1},
		"link lost":   {end: func(s *harness.Sandbox, _ harness.Process) { s.Crash() }, code: 1, says: "lost the connection"},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			d := newFakeAudio(s)
			onWhisper(t, s, "wake_word = \"Luna\"\n")
			d.set("slow") // it writes nothing, so no broken pipe will end it
			cmd := s.Command("conduit", "voice", "--hands-free")
			wait := s.Start(cmd)
			s.WaitPID(d.path("recorder.pid"))
			c.end(s, harness.Process(cmd.Process.Pid))
			if got := wait(); got.Code != c.code || !strings.Contains(got.Stderr, c.says) {
				t.Error(got)
			}
			d.waitClosed()
		})
	}
}
