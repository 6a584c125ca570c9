package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/keeper/voice/voicetest"
)

func TestVoiceErrorsOfTheAudioPrograms(t *testing.T) {
	for name, c := range map[string]struct {
		settings string
		says     []string
	}{
		"no such program": {`record = ["nosuch"]`, []string{`"nosuch"`, "`record`"}},
		"recorder exits":  {`record = ["sh", "-c", "echo no such card >&2; exit 1"]`, []string{"no microphone", "no such card"}},
		"no bytes":        {`record = ["sleep", "600"]`, []string{"no microphone", "gives no audio"}},
		"digital silence": {`record = ["cat", "/dev/zero"]`, []string{"digital silence", "unmute"}},
		"speech fails":    {`speak = ["sh", "-c", "echo no voices >&2; exit 1"]`, []string{"cannot speak", "no voices"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			newFakeAudio(s).say(voicetest.Status)
			onWhisper(t, s, c.settings+"\n")
			if got := s.Run("voice"); got.Code != 1 || !harness.ContainsAll(got.Stderr, c.says...) {
				t.Error(got)
			}
		})
	}
}

func TestVoiceWithNoSpeakerStillShowsHerReply(t *testing.T) {
	s := harness.New(t)
	d := newFakeAudio(s)
	onSonic(t, s)
	s.Write(d.path("pacat"), "#!/bin/sh\necho no sink >&2\nexit 1\n")
	d.say(voicetest.TellMeAJoke)
	if got := s.Run("voice"); got.Code != 1 || !strings.Contains(got.Stdout, "Luna: You said") || !harness.ContainsAll(got.Stderr, "no speaker", "no sink") {
		t.Error(got)
	}
}

func TestVoiceErrorsOfTheSetUpOpenNoMicrophone(t *testing.T) {
	s := harness.New(t)
	d := newFakeAudio(s)
	s.Refuses("voice is not set up", "voice")
	if out := s.Must("doctor"); !harness.ContainsAll(out, "not set up on this machine", "parec records, pacat plays, say speaks") {
		t.Errorf("doctor said\n%s", out)
	}

	sonic := voicetest.NewSonic(t)
	s.Write(s.Paths().ConfigFile(), sonic.Config())
	s.Refuses("credentials", "voice")

	whisper := onWhisper(t, s, "")
	s.Refuses("wake_word", "voice", "--hands-free")
	if out := s.Must("doctor"); !strings.Contains(out, "the simple path") {
		t.Errorf("doctor said\n%s", out)
	}
	d.unset("say")
	s.Setenv("PATH", d.dir)
	s.Refuses("install espeak-ng", "voice")
	if s.Exists(d.path("recorder.pid")) || sonic.Requests()+whisper.Requests() > 0 {
		t.Error("the microphone was opened, or a service called")
	}
}
