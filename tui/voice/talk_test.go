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

	"conduit/keeper/voice/voicetest"
	"conduit/store"
	"conduit/tui/voice/audio"
	"conduit/wire"
)

// rig runs a conversation against a scripted server. The recorder is a stand-in that
// copies a pipe, and the player one that writes a file.
type rig struct {
	*testing.T
	server     *wire.Conn
	presses    chan struct{}
	news       chan News
	utterances chan []byte
	played     chan wire.Played
	result     chan error
}

func start(t *testing.T, mode wire.VoiceMode, player string) *rig {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := exec.Command("mkfifo", "room").Run(); err != nil {
		t.Fatal(err)
	}
	near, far := net.Pipe()
	r := &rig{t, wire.NewConn(far), make(chan struct{}), make(chan News, 99), make(chan []byte, 9), make(chan wire.Played, 9), make(chan error, 1)}
	mux := wire.NewMux[*[]byte]()
	wire.Handle(mux, wire.StartVoice, func(*[]byte, context.Context, wire.VoiceStart) (wire.VoiceSession, error) {
		return wire.VoiceSession{Live: true}, nil
	})
	wire.Receive(mux, wire.VoiceAudio, func(heard *[]byte, pcm []byte) { *heard = append(*heard, pcm...) })
	wire.Receive(mux, wire.EndUtterance, func(heard *[]byte, _ wire.None) {
		r.utterances <- *heard
		*heard = nil
	})
	wire.Receive(mux, wire.VoicePlayed, func(_ *[]byte, p wire.Played) { r.played <- p })
	go func() {
		_ = mux.Serve(t.Context(), r.server, func(wire.Hello) (*[]byte, wire.Welcome, error) { return new([]byte), wire.Welcome{}, nil })
	}()
	client, err := wire.Connect(t.Context(), near, wire.Hello{})
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(r.result)
		r.result <- Run(t.Context(), client, Options{
			Start: wire.VoiceStart{Mode: mode}, Presses: r.presses, Tell: func(n News) { r.news <- n },
			Programs: store.Voice{Record: []string{"sh", "-c", "exec cat <>room"}, Play: []string{"sh", "-c", player}},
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
	for next(r, r.news).Phase != phase {
		continue
	}
}

func (r *rig) untilFault(part string) {
	r.Helper()
	for !strings.Contains(next(r, r.news).Fault, part) {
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

func (r *rig) tell(events ...wire.VoiceEvent) {
	for _, event := range events {
		_ = wire.VoiceEvents.Send(r.server, event)
	}
}

func (r *rig) wantUtterance(phrase voicetest.Phrase) {
	r.Helper()
	if !bytes.Contains(next(r, r.utterances), voicetest.Recording(phrase)) {
		r.Fatalf("the next utterance is not %q, whole", phrase)
	}
}

func quiet(frames int) []byte { return bytes.Repeat([]byte{9, 0, 0, 0}, frames*audio.FrameSize/4) }

func piece(id int, pcm string, end bool) wire.VoiceEvent {
	return wire.VoiceEvent{Speech: &wire.Speech{ID: id, PCM: []byte(pcm), End: end}}
}

var (
	speaking  = wire.VoiceEvent{State: wire.VoiceSpeaking}
	listening = wire.VoiceEvent{State: wire.VoiceListening}
	refusal   = voicetest.Recording(voicetest.DoNotApprove)
)

func TestListeningIsClaimedOnlyOnceSoundComesAndAPauseSends(t *testing.T) {
	r := start(t, wire.PushToTalk, "cat")
	r.presses <- struct{}{}
	r.until(Opening)
	r.tell(wire.VoiceEvent{Said: "marker"})
	if news := next(r, r.news); news.Said != "marker" {
		t.Fatalf("before any sound: %+v", news)
	}
	r.sound(quiet(1), refusal, quiet(30))
	r.until(Listening)
	r.wantUtterance(voicetest.DoNotApprove)
}

func TestAnUtteranceThatBeganOverHerIsDroppedWhole(t *testing.T) {
	r := start(t, wire.WakeWord, "cat")
	r.sound(quiet(10))
	r.until(Listening)
	r.tell(speaking)
	r.until(Speaking)
	// More than the pipes hold, so that the first words have been taken in by the end.
	for range 20 {
		r.sound(refusal)
	}
	r.tell(listening)
	r.sound(voicetest.Recording(voicetest.ApproveIt), quiet(30))
	r.until(Listening)
	r.sound(voicetest.Recording(voicetest.Status), quiet(30))
	r.wantUtterance(voicetest.Status)
}

func TestAnUtteranceThatBeganBeforeTheMicrophoneIsNotSentAfterSheHasSpoken(t *testing.T) {
	r := start(t, wire.PushToTalk, "cat")
	r.until(Ready)
	r.tell(speaking, piece(1, "aa", true), listening)
	next(r, r.played)
	r.presses <- struct{}{}
	r.sound(refusal[len(refusal)/4*2-4*audio.FrameSize:], quiet(10))
	r.untilFault("before the microphone was open")
	r.presses <- struct{}{}
	r.sound(quiet(10), voicetest.Recording(voicetest.Status), quiet(30))
	r.wantUtterance(voicetest.Status)
}

func TestOnlyASpeechHeardToItsEndIsAcknowledged(t *testing.T) {
	r := start(t, wire.PushToTalk, "cat >>played && ! grep -q zz played")
	r.until(Ready)
	r.tell(speaking, piece(1, "aa", false), piece(1, "bb", true))
	if got := next(r, r.played); got != (wire.Played{ID: 1}) {
		t.Errorf("played whole: %+v", got)
	}
	r.tell(piece(2, "", false), wire.VoiceEvent{Fault: "marker"})
	r.untilFault("marker")
	r.presses <- struct{}{}
	if got := next(r, r.played); got != (wire.Played{ID: 2, Interrupted: true}) {
		t.Errorf("cut off: %+v", got)
	}
	r.tell(piece(2, "cc", true), piece(3, "zz", true))
	if got := next(r, r.played); got != (wire.Played{ID: 3, Interrupted: true}) {
		t.Errorf("with a player that failed: %+v", got)
	}
	r.untilFault("no speaker")
	if played, _ := os.ReadFile("played"); string(played) != "aabbzz" {
		t.Errorf("the player got %q", played)
	}
}

func TestSilenceIsNeverSent(t *testing.T) {
	r := start(t, wire.PushToTalk, "cat")
	r.presses <- struct{}{}
	r.sound(make([]byte, deadFrames*audio.FrameSize))
	r.untilFault("digital silence")
	r.presses <- struct{}{}
	r.sound(quiet(idleFrames))
	r.untilFault("Nothing was heard")
	r.presses <- struct{}{}
	r.sound(quiet(5), refusal, quiet(30))
	if got := next(r, r.utterances); len(got) > len(refusal)+35*audio.FrameSize {
		t.Errorf("%d bytes were sent for %d of speech", len(got), len(refusal))
	}
}

func TestALostLinkEndsTheConversation(t *testing.T) {
	r := start(t, wire.WakeWord, "cat")
	r.sound(quiet(5))
	r.until(Listening)
	_ = r.server.Close()
	if err := next(r, r.result); !errors.Is(err, wire.ErrLost) {
		t.Error(err)
	}
}

func TestAServerFromBeforeVoiceSaysHowToUpdateIt(t *testing.T) {
	near, far := net.Pipe()
	go func() {
		_ = wire.NewMux[int]().Serve(t.Context(), wire.NewConn(far), func(wire.Hello) (int, wire.Welcome, error) { return 0, wire.Welcome{}, nil })
	}()
	client, err := wire.Connect(t.Context(), near, wire.Hello{})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	err = Run(t.Context(), client, Options{Programs: store.Voice{Record: []string{"cat"}, Play: []string{"cat"}}})
	if err == nil || !strings.Contains(err.Error(), "conduit server restart") {
		t.Error(err)
	}
}
