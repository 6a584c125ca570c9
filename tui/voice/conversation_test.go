package voice

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/keeper/voice/voicetest"
	"conduit/store/config"
	"conduit/tui/voice/audio"
)

// rig runs a conversation against a scripted server. The recorder is a stand-in that
// copies a pipe, and the player one that writes a file.
type rig struct {
	*testing.T
	server     *rpc.Conn
	presses    chan struct{}
	events     chan Event
	utterances chan []byte
	played     chan api.Played
	result     chan error
}

func start(t *testing.T, mode api.VoiceMode, player string) *rig {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := exec.Command("mkfifo", "room").Run(); err != nil {
		t.Fatal(err)
	}
	near, far := net.Pipe()
	r := &rig{t, rpc.NewConn(far), make(chan struct{}), make(chan Event, 99), make(chan []byte, 9), make(chan api.Played, 9), make(chan error, 1)}
	mux := rpc.NewMux[*[]byte]()
	rpc.Handle(mux, api.StartVoice, func(*[]byte, context.Context, api.VoiceStart) (api.VoiceSession, error) {
		return api.VoiceSession{Live: true}, nil
	})
	rpc.Receive(mux, api.VoiceAudio, func(heard *[]byte, pcm []byte) { *heard = append(*heard, pcm...) })
	rpc.Receive(mux, api.EndUtterance, func(heard *[]byte, _ rpc.None) {
		r.utterances <- *heard
		*heard = nil
	})
	rpc.Receive(mux, api.VoicePlayed, func(_ *[]byte, p api.Played) { r.played <- p })
	go func() {
		_ = mux.Serve(t.Context(), r.server, func(context.Context, rpc.Hello) (*[]byte, rpc.Welcome, error) { return new([]byte), rpc.Welcome{}, nil })
	}()
	client, err := rpc.Connect(t.Context(), near, rpc.Hello{})
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(r.result)
		r.result <- Run(t.Context(), client, Options{
			Start: api.VoiceStart{Mode: mode}, Presses: r.presses, OnEvent: func(n Event) { r.events <- n },
			Programs: config.Voice{Record: []string{"sh", "-c", "exec cat <>room"}, Play: []string{"sh", "-c", player}},
		})
	}()
	t.Cleanup(func() {
		<-r.result
		_ = client.Close()
	})
	return r
}

func next[T any](r *rig, c <-chan T) T {
	r.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(20 * time.Second):
		r.Fatal("nothing came")
		panic("unreachable")
	}
}

func (r *rig) until(phase Phase) {
	r.Helper()
	for next(r, r.events).Phase != phase {
		continue
	}
}

func (r *rig) untilFailure(part string) {
	r.Helper()
	for !strings.Contains(next(r, r.events).Failure, part) {
		continue
	}
}

// sound has the microphone pick up the parts.
func (r *rig) sound(parts ...[]byte) {
	r.Helper()
	if err := os.WriteFile("room", slices.Concat(parts...), 0); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) send(events ...api.VoiceEvent) {
	for _, event := range events {
		_ = api.VoiceEvents.Send(r.server, event)
	}
}

func (r *rig) wantUtterance(phrase voicetest.Phrase) {
	r.Helper()
	if !bytes.Contains(next(r, r.utterances), voicetest.Recording(phrase)) {
		r.Fatalf("the next utterance is not %q, whole", phrase)
	}
}

func quiet(frames int) []byte { return bytes.Repeat([]byte{9, 0, 0, 0}, frames*audio.FrameSize/4) }

func piece(id int, pcm string, end bool) api.VoiceEvent {
	return api.VoiceEvent{Speech: &api.Speech{ID: id, PCM: []byte(pcm), End: end}}
}

var (
	speaking  = api.VoiceEvent{State: api.VoiceSpeaking}
	listening = api.VoiceEvent{State: api.VoiceListening}
	refusal   = voicetest.Recording(voicetest.DoNotApprove)
)

func TestListeningStartsWithSoundAndAPauseSends(t *testing.T) {
	r := start(t, api.PushToTalk, "cat")
	r.presses <- struct{}{}
	r.until(Opening)
	r.send(api.VoiceEvent{Said: "marker"})
	if event := next(r, r.events); event.Said != "marker" {
		t.Fatalf("before any sound: %+v", event)
	}
	r.sound(quiet(1), refusal, quiet(30))
	r.until(Listening)
	r.wantUtterance(voicetest.DoNotApprove)
}

func TestUtteranceBegunDuringPlaybackIsDropped(t *testing.T) {
	r := start(t, api.WakeWord, "cat")
	r.sound(quiet(10))
	r.until(Listening)
	r.send(speaking)
	r.until(Speaking)
	// More than the pipes hold, so that the first words have been taken in by the end.
	for range 20 {
		r.sound(refusal)
	}
	r.send(listening)
	r.sound(voicetest.Recording(voicetest.ApproveIt), quiet(30))
	r.until(Listening)
	r.sound(voicetest.Recording(voicetest.Status), quiet(30))
	r.wantUtterance(voicetest.Status)
}

func TestUtteranceWithAClippedStartIsDroppedAfterPlayback(t *testing.T) {
	r := start(t, api.PushToTalk, "cat")
	r.until(Ready)
	r.send(speaking, piece(1, "aa", true), listening)
	next(r, r.played)
	r.presses <- struct{}{}
	r.sound(refusal[len(refusal)/4*2-4*audio.FrameSize:], quiet(10))
	r.untilFailure("before the microphone was open")
	r.presses <- struct{}{}
	r.sound(quiet(10), voicetest.Recording(voicetest.Status), quiet(30))
	r.wantUtterance(voicetest.Status)
}

func TestSpeechIsAcknowledgedOnlyWhenPlayedWhole(t *testing.T) {
	r := start(t, api.PushToTalk, "cat >>played && ! grep -q zz played")
	r.until(Ready)
	r.send(speaking, piece(1, "aa", false), piece(1, "bb", true))
	if got := next(r, r.played); got != (api.Played{ID: 1}) {
		t.Errorf("played whole: %+v", got)
	}
	r.send(piece(2, "", false), api.VoiceEvent{Error: "marker"})
	r.untilFailure("marker")
	r.presses <- struct{}{}
	if got := next(r, r.played); got != (api.Played{ID: 2, Interrupted: true}) {
		t.Errorf("cut off: %+v", got)
	}
	r.send(piece(2, "cc", true), piece(3, "zz", true))
	if got := next(r, r.played); got != (api.Played{ID: 3, Interrupted: true}) {
		t.Errorf("with a player that failed: %+v", got)
	}
	r.untilFailure("no speaker")
	if played, _ := os.ReadFile("played"); string(played) != "aabbzz" {
		t.Errorf("the player got %q", played)
	}
}

func TestSilenceIsNeverSent(t *testing.T) {
	r := start(t, api.PushToTalk, "cat")
	r.presses <- struct{}{}
	r.sound(make([]byte, mutedFrames*audio.FrameSize))
	r.untilFailure("digital silence")
	r.presses <- struct{}{}
	r.sound(quiet(idleFrames))
	r.untilFailure("Nothing was heard")
	r.presses <- struct{}{}
	r.sound(quiet(5), refusal, quiet(30))
	if got := next(r, r.utterances); len(got) > len(refusal)+35*audio.FrameSize {
		t.Errorf("%d bytes were sent for %d of speech", len(got), len(refusal))
	}
}

func TestConversationEndsWhenTheLinkIsLost(t *testing.T) {
	r := start(t, api.WakeWord, "cat")
	r.sound(quiet(5))
	r.until(Listening)
	_ = r.server.Close()
	if err := next(r, r.result); !errors.Is(err, rpc.ErrLost) {
		t.Error(err)
	}
}
