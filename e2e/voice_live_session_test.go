package e2e

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/llm/llmtest"
	"conduit/internal/rpc"
	"conduit/keeper/voice/voicetest"
)

// liveVoice sets voice up with a stand-in for Nova Sonic, before the server starts.
func liveVoice(tb testing.TB, s *harness.Sandbox, settings string) *voicetest.Sonic {
	tb.Helper()
	sonic := voicetest.NewSonic(tb)
	for name, value := range sonic.Env() {
		s.Setenv(name, value)
	}
	s.Write(s.Paths().ConfigFile(), sonic.Config()+settings+"\n")
	return sonic
}

// rawVoiceClient sends the voice protocol directly, with none of a real client's checks.
type rawVoiceClient struct{ *rpc.Client }

func (c rawVoiceClient) Hear(pcm []byte)     { _ = api.VoiceAudio.Send(c.Client, pcm) }
func (c rawVoiceClient) EndUtterance()       { _ = api.EndUtterance.Send(c.Client, rpc.None{}) }
func (c rawVoiceClient) Played(p api.Played) { _ = api.VoicePlayed.Send(c.Client, p) }

func talkAt(tb testing.TB, socket string, hello rpc.Hello) (*voicetest.Person, error) {
	tb.Helper()
	conn, err := rpc.Dial(socket)
	if err != nil {
		tb.Fatal(err)
	}
	client, err := rpc.Connect(tb.Context(), conn, hello)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { client.Close() })
	p := voicetest.NewPerson(tb)
	p.Client = rawVoiceClient{client}
	api.VoiceEvents.Listen(client, p.Tell)
	_, err = api.StartVoice.Call(tb.Context(), client, api.VoiceStart{Mode: api.PushToTalk})
	return p, err
}

func mustTalk(tb testing.TB, s *harness.Sandbox) *voicetest.Person {
	tb.Helper()
	s.Must("project", "ls")
	p, err := talkAt(tb, s.Paths().Socket(), rpc.Hello{Dir: s.Project})
	s.Check(err)
	return p
}

func TestVoiceLiveIsNotForPanesOrWatchers(t *testing.T) {
	if socket := os.Getenv("TEST_SOCKET"); socket != "" {
		_, err := talkAt(t, socket, rpc.Hello{})
		fmt.Println(err)
		return
	}
	s := harness.New(t)
	sonic := liveVoice(t, s, "")
	self, err := os.Executable()
	s.Check(err)
	command := fmt.Sprintf("TEST_SOCKET=%s %s -test.run '^%s$'", harness.Quote(s.Paths().Socket()), harness.Quote(self), t.Name())
	if got := s.StandIn("alice").Run(command); !strings.Contains(got.Stdout, "does not start inside a Conduit pane") {
		t.Errorf("in the pane it gave %s", got)
	}
	watcher, err := talkAt(t, s.Paths().Socket(), rpc.Hello{ReadOnly: true})
	if err == nil || !strings.Contains(err.Error(), "read-only") || sonic.Requests() > 0 {
		t.Errorf("a watcher got %v, and %d streams were opened", err, sonic.Requests())
	}

	p := mustTalk(t, s)
	watcher.Say(voicetest.RejectIt)
	p.Ask(voicetest.Status, "shop/alice")
	if heard := sonic.Heard(); !slices.Equal(heard, []voicetest.Phrase{voicetest.Status}) {
		t.Errorf("the model heard %q", heard)
	}
}

func TestVoiceLiveHasOneListenerAndEndsWithIt(t *testing.T) {
	s := harness.New(t)
	sonic := liveVoice(t, s, "")
	first := mustTalk(t, s)
	second := mustTalk(t, s)
	first.AwaitFault("started elsewhere")
	first.Say(voicetest.RejectIt)
	second.Ask(voicetest.WhatNeedsMe, "Nothing needs you")
	if heard := sonic.Heard(); len(heard) != 1 {
		t.Errorf("the model heard %q", heard)
	}
	second.Client.(rawVoiceClient).Close()
	s.Until("the stream is closed", func() bool { return sonic.Open() == 0 })
}

func TestVoiceLiveSaysWhyItCannotStart(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*harness.Sandbox, *voicetest.Sonic)
		want    []string
	}{
		"not set up": {func(s *harness.Sandbox, _ *voicetest.Sonic) { s.Write(s.Paths().ConfigFile(), "") }, []string{"not set up", "[voice]"}},
		"no credentials": {func(s *harness.Sandbox, _ *voicetest.Sonic) {
			s.Setenv("AWS_ACCESS_KEY_ID", "")
			s.Setenv("AWS_SECRET_ACCESS_KEY", "")
			s.Setenv("AWS_BEARER_TOKEN_BEDROCK", "dummy-key")
		}, []string{"no AWS credentials; run `aws configure`", "Nova Sonic (failed"}},
		"no such region": {func(s *harness.Sandbox, _ *voicetest.Sonic) { s.Setenv("AWS_REGION", "the moon") }, []string{"region"}},
		"403":            {func(_ *harness.Sandbox, m *voicetest.Sonic) { m.Fail(http.StatusForbidden) }, []string{"not allowed (403)", "bedrock:InvokeModel"}},
		"429":            {func(_ *harness.Sandbox, m *voicetest.Sonic) { m.Fail(http.StatusTooManyRequests) }, []string{"rate limited (429)", "wait a moment"}},
		"dead":           {func(_ *harness.Sandbox, m *voicetest.Sonic) { m.Close() }, []string{"unreachable", "base_url under [voice]"}},
		"silent": {func(s *harness.Sandbox, m *voicetest.Sonic) {
			m.Fail(voicetest.Hang)
			s.Write(s.Paths().ConfigFile(), m.Config()+"[models]\ntimeout = \"300ms\"\n")
		}, []string{"no answer within 300ms", "network"}},
		"a longer window": {func(s *harness.Sandbox, m *voicetest.Sonic) {
			s.Write(s.Paths().ConfigFile(), m.Config()+`approve_within = "61s"`)
		}, []string{"approve_within", "60s"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			c.arrange(s, liveVoice(t, s, ""))
			s.Must("project", "ls")
			_, err := talkAt(t, s.Paths().Socket(), rpc.Hello{})
			t.Log(err)
			if err == nil || !harness.ContainsAll(err.Error(), c.want...) {
				t.Errorf("want all of %q", c.want)
			}
		})
	}
}

func TestVoiceSimpleAsksLunaAndNeverApproves(t *testing.T) {
	s, _ := holding(t, "rm -rf src")
	whisper := voicetest.NewWhisper(t)
	lunasModel(t, s, whisper.Config()).Script(llmtest.Say("A gate walks into a bar."))
	p := mustTalk(t, s)
	p.Listen("Gate 1 is waiting")
	p.Ask(voicetest.TellMeAJoke, "A gate walks into a bar.")
	p.Ask(voicetest.ReadTheGate, spokenScript)
	p.Ask(voicetest.ApproveIt, "cannot take an approval")
	p.Ask(voicetest.RejectIt, "Gate 1 is rejected")
	s.WaitLine(s.Home + "/ran")
	if !s.Exists("src") {
		t.Error("the command ran")
	}
}

// From the client's end of an utterance to its first reply audio: the socket, the
// server and the SDK both ways, and a stand-in that answers at once. It should be
// under 50 ms. ns/op is mostly the wait for each reply's echo.
func BenchmarkVoiceReply(b *testing.B) {
	s := harness.New(b)
	liveVoice(b, s, "")
	p := mustTalk(b, s)
	var took []time.Duration
	for b.Loop() {
		p.Utter(voicetest.TellMeAJoke)
		ended := time.Now()
		p.EndUtterance()
		p.Await("reply audio", func(e api.VoiceEvent) bool { return e.Speech != nil && e.Speech.PCM != nil })
		took = append(took, time.Since(ended))
		p.Listen("You said")
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "ms-median")
	b.ReportMetric(took[len(took)-1].Seconds()*1000, "ms-worst")
}
