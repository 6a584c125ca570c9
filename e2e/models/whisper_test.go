//go:build models && linux

package models

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
)

// onWhisper makes a sandbox whose microphone is said.wav, and whose speech goes to the file spoken.
func onWhisper(t *testing.T) *harness.Sandbox {
	t.Helper()
	s := harness.Alone(t)
	url := "http://127.0.0.1:" + whisperPort + "/v1"
	waitHealthy(s, url+"/health")
	s.Write(s.Paths().ConfigFile(), `[voice]
path = "simple"
whisper_url = "`+url+`"
record = ["sh", "-c", "sox -D said.wav -t raw -r 16000 -e signed -b 16 -c 1 - pad 0.5 2"]
play = ["sh", "-c", "cat >/dev/null"]
speak = ["sh", "-c", "cat >>spoken"]
`)
	return s
}

func say(t *testing.T, s *harness.Sandbox, words string) harness.Result {
	t.Helper()
	if made := s.Finish(s.Command("espeak-ng", "-s", "140", "-w", "said.wav", words)); made.Code != 0 {
		t.Fatal(made)
	}
	got := s.Run("voice")
	t.Log(got)
	return got
}

func TestVoiceAnswersWhatNeedsMe(t *testing.T) {
	s := onWhisper(t)
	s.StandIn("alice").Print("Running: rm -rf build\n")
	want := "Gate " + s.WaitGate().ID + " is waiting, for alice."
	got := say(t, s, "what needs me")
	_, answer, heard := strings.Cut(strings.ToLower(got.Stdout), "you: what needs me")
	// She may also have announced the gate before she was asked.
	spokeAll := strings.Count(s.Read("spoken"), want) == strings.Count(got.Stdout, want)
	if got.Code != 0 || !heard || !strings.Contains(answer, strings.ToLower(want)) || !spokeAll {
		t.Errorf("she did not answer %q", want)
	}
}
