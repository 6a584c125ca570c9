package voice

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/llm"
	"conduit/keeper"
	"conduit/keeper/voice/voicetest"
	"conduit/store"
	"conduit/store/config"
)

// fixture is a session with a fake client and one open gate.
type fixture struct {
	*voicetest.Person
	keeper.Live
	session *Session
	models  *llm.Client
	command string
	// actions counts rejections, questions and records.
	actions atomic.Int32
}

func (*fixture) Projects() []api.Project { return nil }
func (*fixture) Agents() []api.Agent     { return nil }
func (r *fixture) Gates() []api.Gate     { return []api.Gate{{ID: "1", Text: r.command, Routine: true}} }
func (r *fixture) Record(string, string) { r.actions.Add(1) }

func (r *fixture) Answer(context.Context, string, string) (string, error) {
	r.actions.Add(1)
	return "No.", nil
}

// startSession starts a session, and checks in the end that it left nothing running.
func startSession(t *testing.T, toml string, env map[string]string, mode api.VoiceMode, adjust func(*fixture)) *fixture {
	t.Helper()
	paths := store.Under(t.TempDir())
	if err := os.MkdirAll(filepath.Dir(paths.ConfigFile()), 0o700); err != nil {
		t.Fatal(err)
	} else if err := os.WriteFile(paths.ConfigFile(), []byte(toml), 0o600); err != nil {
		t.Fatal(err)
	}
	var environ []string
	for name, value := range env {
		t.Setenv(name, value) // the SDK reads some for itself
		environ = append(environ, name+"="+value)
	}
	settings, err := config.NewLoader(paths).Load()
	if err != nil {
		t.Fatal(err)
	}
	r := &fixture{Person: voicetest.NewPerson(t), models: llm.New(config.NewLoader(paths), environ, nil), command: "rm a"}
	r.session, err = New(context.WithoutCancel(t.Context()), Deps{
		Settings: settings.Voice, Mode: mode, Models: r.models, Keeper: r, ToolContext: keeper.ToolContext{Live: r, Label: "Luna"}, Changed: new(broadcast.Signal),
		Reject: func(context.Context, string, string) error { r.actions.Add(1); return nil },
		Send:   func(e api.VoiceEvent) error { r.Tell(e); return nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	r.Client = r.session
	r.FrameInterval = 4 * time.Millisecond
	if adjust != nil {
		adjust(r)
	}
	t.Cleanup(func() {
		r.session.Stop()
		waitUntil(t, "the session's goroutines have ended", func() bool {
			var stacks strings.Builder
			_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1)
			return !slices.ContainsFunc(strings.Split(stacks.String(), "\n\n"), isSessionGoroutine)
		})
	})
	if _, err := r.session.Start(nil); err != nil {
		t.Fatal(err)
	}
	return r
}

// isSessionGoroutine reports whether a stack belongs to a session or its connections. It
// excepts the one idle goroutine that the AWS SDK leaves behind for each stream.
func isSessionGoroutine(stack string) bool {
	if strings.Contains(stack, "newAsyncEventStreamReader") && !strings.Contains(stack, "io.Copy") {
		return false
	}
	names := []string{"voice.(*Session).run", "voice.(*liveBackend)", "voice.(*simpleBackend)", "voice/sonic.", "aws-sdk-go", "smithy-go", "ClientConn", "persistConn"}
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(stack, name) })
}

func startLiveSession(t *testing.T, adjust func(*timing)) (*fixture, *voicetest.Sonic) {
	t.Helper()
	sonic := voicetest.NewSonic(t)
	return startSession(t, sonic.Config(), sonic.Env(), api.PushToTalk, func(r *fixture) { adjust(&r.session.backend.(*liveBackend).timing) }), sonic
}

func waitUntil(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			_ = pprof.Lookup("goroutine").WriteTo(t.Output(), 1)
			t.Fatalf("waited until %s", what)
		}
	}
}

func TestStreamIsRenewedBetweenTurnsWithItsConversation(t *testing.T) {
	r, sonic := startLiveSession(t, func(limits *timing) { limits.renewAfter = 50 * time.Millisecond }) // within any utterance
	r.Ask(voicetest.TellMeAJoke, "You said tell me a joke")
	r.Ask(voicetest.WhatNeedsMe, "Gate 1 is waiting")
	if want := []string{"USER: tell me a joke", "ASSISTANT: You said tell me a joke."}; !slices.Equal(sonic.History(), want) {
		t.Errorf("the new stream was told %q", sonic.History())
	}
	r.session.Stop()
	if status := r.models.Status(); status.Calls != int64(sonic.Requests()) || status.Tokens < 400 {
		t.Errorf("after %d streams the meter has %+v", sonic.Requests(), status)
	}
}

func TestTurnIsCutShortOfTheServicesLimit(t *testing.T) {
	r, sonic := startLiveSession(t, func(limits *timing) { limits.answerWithin = time.Hour })
	sonic.Behave(func(voicetest.Cue) voicetest.Reply { return voicetest.Reply{Quiet: true} })
	r.Say(voicetest.Status)
	waitUntil(t, "the model has the turn", func() bool { return len(sonic.Cues()) == 1 })
	r.session.post(func() { r.session.backend.(*liveBackend).opened = time.Now().Add(-7*time.Minute - 45*time.Second) })
	r.AwaitFault("time limit", "say that again")
	waitUntil(t, "the stream is closed", func() bool { return sonic.Open() == 0 })

	sonic.Behave(voicetest.DefaultModel)
	r.Ask(voicetest.Status, "Agents: none")
}

func TestStreamClosesWhenQuietAndReopens(t *testing.T) {
	r, sonic := startLiveSession(t, func(limits *timing) { limits.hangUpAfter = 50 * time.Millisecond })
	waitUntil(t, "the stream is closed", func() bool { return sonic.Open() == 0 })
	r.Ask(voicetest.Status, "Agents: none")
}

func TestSessionSurvivesStreamErrors(t *testing.T) {
	r, sonic := startLiveSession(t, func(limits *timing) { limits.answerWithin = 50 * time.Millisecond })
	sonic.Behave(func(voicetest.Cue) voicetest.Reply { return voicetest.Reply{Quiet: true} })
	r.Say(voicetest.Status)
	r.AwaitFault("no answer from Nova Sonic")
	r.session.post(func() { r.session.backend.(*liveBackend).answerWithin = time.Minute })

	sonic.Behave(voicetest.DefaultModel)
	sonic.Fail(http.StatusTooManyRequests)
	r.Utter(voicetest.Status)
	r.AwaitFault("rate limited")
	r.EndUtterance()

	sonic.Fail(0)
	r.Ask(voicetest.Status, "Agents: none")
	sonic.CloseClientConnections()
	r.AwaitFault("try again")
	r.Ask(voicetest.Status, "Agents: none")
}

func TestSecretIsNotSpeltOutToTheModel(t *testing.T) {
	sonic := voicetest.NewSonic(t)
	r := startSession(t, sonic.Config(), sonic.Env(), api.PushToTalk, func(r *fixture) { r.command = "deploy --password hunter2" })
	r.Ask(voicetest.ReadTheGate, "seems to hold a secret")
}

func TestSpeechWithoutTheWakeWordDoesNothing(t *testing.T) {
	sonic, whisper := voicetest.NewSonic(t), voicetest.NewWhisper(t)
	for name, path := range map[string]struct {
		toml  string
		heard func() []voicetest.Phrase
	}{"live": {sonic.Config(), sonic.Heard}, "simple": {whisper.Config(), whisper.Heard}} {
		t.Run(name, func(t *testing.T) {
			r := startSession(t, path.toml+`wake_word = "Luna"`, sonic.Env(), api.WakeWord, nil)
			r.Say(voicetest.RejectIt)
			r.Say(voicetest.TellMeAJoke)
			waitUntil(t, "both are transcribed, and forgotten", func() bool { return len(path.heard()) == 2 && sonic.Open() == 0 })
			r.Utter(voicetest.LunaStatus)
			told := slices.DeleteFunc(r.Events(), func(e api.VoiceEvent) bool { return e.State == api.VoiceListening })
			if len(told) > 0 || r.actions.Load() > 0 {
				t.Fatalf("%d things were done, and the person was told %+v", r.actions.Load(), told)
			}
			r.EndUtterance()
			r.Listen("gents")
			r.Ask(voicetest.RejectIt, "Gate 1 is rejected")
		})
	}
}

func TestWakeWordIsWholeWordsAtTheStart(t *testing.T) {
	for transcript, want := range map[string]string{
		"Hey, Luna! What’s up?": "What’s up?", " hey luna": "", "hey lunatic": "-", "so hey Luna": "-", "hey": "-", "": "-",
	} {
		if rest, woken := afterWakeWord(transcript, "Hey Luna"); woken != (want != "-") || woken && rest != want {
			t.Errorf("%q gave %q, %t", transcript, rest, woken)
		}
	}
}

func TestAudioLimits(t *testing.T) {
	whisper := voicetest.NewWhisper(t)
	r := startSession(t, whisper.Config(), nil, api.PushToTalk, nil)
	r.Hear([]byte{1})
	r.EndUtterance()
	r.AwaitFault("16-bit")
	r.Hear(voicetest.Recording(voicetest.RejectIt))
	r.Hear(make([]byte, 30*2*api.VoiceInRate))
	r.EndUtterance()
	r.AwaitFault("over 30s")
	r.Hear(make([]byte, 60*2*api.VoiceInRate))
	if e := r.AwaitState(api.VoiceEnded); !strings.Contains(e.Error, "faster than speech") || whisper.Requests() > 0 {
		t.Errorf("it ended with %q, after %d requests", e.Error, whisper.Requests())
	}
}

func TestTranscriptionKeyGoesOnlyToItsEndpoint(t *testing.T) {
	env := map[string]string{"OPENAI_API_KEY": "dummy-ambient", "EAR_KEY": "dummy-named"}
	for setting, want := range map[string]string{"": "", `whisper_key_env = "EAR_KEY"`: "Bearer dummy-named"} {
		t.Run(want, func(t *testing.T) {
			whisper := voicetest.NewWhisper(t)
			startSession(t, whisper.Config()+setting, env, api.PushToTalk, nil).Ask(voicetest.Status, "0 agents")
			if got := whisper.Keys(); !slices.Equal(got, []string{want}) {
				t.Errorf("the endpoint got %q", got)
			}
		})
	}
}

func TestTranscriptionErrorsNameTheRemedy(t *testing.T) {
	whisper := voicetest.NewWhisper(t)
	r := startSession(t, whisper.Config()+"[models]\ntimeout = \"1s\"", nil, api.PushToTalk, nil)
	for status, want := range map[int]string{
		http.StatusUnauthorized: "whisper_key_env", http.StatusForbidden: "credit", http.StatusTooManyRequests: "wait a moment",
		voicetest.Hang: "no answer within 1s; check whisper_url", 0: "no words were heard",
	} {
		whisper.Fail(status)
		r.Hear(make([]byte, 1024))
		r.EndUtterance()
		r.AwaitFault(want)
	}
	whisper.Close()
	r.Say(voicetest.Status)
	r.AwaitFault("unreachable", "whisper_url")
}

func TestEchoGuardHoldsUntilSpeechCouldEnd(t *testing.T) {
	var f echoGuard
	start := time.Now()
	f.add(&api.Speech{PCM: make([]byte, 5*2*api.VoiceOutRate), End: true}, start)
	f.played(api.Played{ID: 2}, start)
	if !f.active(start.Add(time.Hour)) {
		t.Error("it was freed by another speech's answer")
	}
	f.played(api.Played{ID: 1}, start)
	if free := start.Add(5*time.Second + echoTail); !f.active(free.Add(-1)) || f.active(free) {
		t.Errorf("it is free after %v", f.releaseAt().Sub(start))
	}
}
