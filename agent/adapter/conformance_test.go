package adapter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"conduit/gate/rules"
	"conduit/internal/api"
)

// refuses says, for each adapter, whether its program takes a reply as a refusal.
var refuses = map[string]func(reply string) bool{
	"aider":    func(reply string) bool { return strings.Contains(reply, `"refusal":`) },
	"claude":   func(reply string) bool { return strings.Contains(reply, `"permissionDecision":"deny"`) },
	"codex":    func(reply string) bool { return strings.Contains(reply, `"permissionDecision":"deny"`) },
	"gemini":   func(reply string) bool { return strings.Contains(reply, `"decision":"deny"`) },
	"copilot":  func(reply string) bool { return strings.HasPrefix(reply, `{"permissionDecision":"deny"`) },
	"qwen":     func(reply string) bool { return reply != "" }, // its gate command then exits with 2
	"opencode": func(reply string) bool { return strings.Contains(reply, `"refusal":`) },
	"pi":       func(reply string) bool { return strings.Contains(reply, `"refusal":`) },
}

// sharesAdapter maps a kind to the one whose adapter, and so whose samples, it uses.
var sharesAdapter = map[string]string{"elyra": "pi", Scripted: "claude", "gpt-oss": "aider", "nemotron": "aider"}

// hasOwnGate lists the adapters whose calls are held by Conduit's code in or around the
// agent, and not by a shell command. The tests in e2e/agents show that those fail closed.
var hasOwnGate = []string{"aider", "opencode", "pi"}

// sample is a line of testdata/KIND.jsonl.
type sample struct {
	Want meaning `json:"want"`
	// Handwritten marks a payload that was not recorded from the real program.
	Handwritten bool            `json:"handwritten"`
	Payload     json.RawMessage `json:"payload"`
	// Transcript has the lines of the file that the payload names as its transcript_path.
	Transcript []json.RawMessage `json:"transcript"`
}

// meaning is what a payload must be parsed into. Dir is checked only where it is given.
type meaning struct {
	Kind          EventKind `json:"kind"`
	Command       string    `json:"command,omitempty"`
	Dir           string    `json:"dir,omitempty"`
	Writes        []string  `json:"writes,omitempty"`
	Text          string    `json:"text,omitempty"`
	Questions     []string  `json:"questions,omitempty"`
	Failed        bool      `json:"failed,omitempty"`
	WritesNothing bool      `json:"writes_nothing,omitempty"`
	// Waits means that the hook stays for the answers to Questions.
	Waits bool `json:"waits,omitempty"`
}

func meaningOf(e Event) meaning {
	m := meaning{
		Kind:          e.Kind,
		Command:       e.Call.Command,
		Dir:           e.Call.Dir,
		Writes:        e.Call.Writes,
		Text:          e.Text,
		Failed:        e.Failed,
		WritesNothing: e.Call.WritesNothing,
		Waits:         e.WaitsForAnswers(),
	}
	for _, q := range e.Questions {
		m.Questions = append(m.Questions, q.Text)
	}
	return m
}

// subject is an adapter under test.
type subject struct {
	Adapter
	// name is that of its file of samples, and its key in refuses.
	name    string
	samples []sample
}

// forEachAdapter runs a subtest for each built-in kind that has an adapter.
func forEachAdapter(t *testing.T, test func(*testing.T, subject)) {
	t.Helper()
	for _, kind := range Builtin() {
		if kind.Adapter == nil {
			continue
		}
		t.Run(kind.Name, func(t *testing.T) {
			name := cmp.Or(sharesAdapter[kind.Name], kind.Name)
			test(t, subject{kind.Adapter, name, readSamples(t, name)})
		})
	}
}

func readSamples(t *testing.T, name string) (samples []sample) {
	t.Helper()
	path := filepath.Join("testdata", name+".jsonl")
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("every adapter needs payloads of its program: %v", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	for decoder.More() {
		var s sample
		if err := decoder.Decode(&s); err != nil {
			t.Fatalf("%s:%d: %v", path, len(samples)+1, err)
		}
		samples = append(samples, s)
	}
	if !slices.ContainsFunc(samples, func(s sample) bool { return s.Want.Kind == ToolCall && s.Want.Command != "" }) {
		t.Fatalf("%s has no shell command", path)
	}
	return samples
}

func (a subject) mustParse(t *testing.T, s sample) Event {
	t.Helper()
	if s.Transcript != nil {
		payload, err := parseObject(s.Payload)
		if err != nil {
			t.Fatal(err)
		}
		set(&payload, "transcript_path", writeLines(t, s.Transcript...))
		s.Payload = encode(payload)
	}
	e, err := a.Parse(s.Payload)
	if err != nil {
		t.Fatalf("%s: %v", s.Payload, err)
	}
	return e
}

// events parses the samples of one kind.
func (a subject) events(t *testing.T, kind EventKind) (events []Event) {
	t.Helper()
	for _, s := range a.samples {
		if s.Want.Kind == kind {
			events = append(events, a.mustParse(t, s))
		}
	}
	return events
}

func TestParseGivesTheNeutralEvent(t *testing.T) {
	forEachAdapter(t, func(t *testing.T, a subject) {
		for i, s := range a.samples {
			e := a.mustParse(t, s)
			got := meaningOf(e)
			if s.Want.Dir == "" {
				got.Dir = ""
			}
			if !bytes.Equal(encode(got), encode(s.Want)) {
				t.Errorf("line %d means\n%s, want\n%s", i+1, encode(got), encode(s.Want))
			}
			if e.Call.Unreadable {
				t.Errorf("line %d has a call that cannot be read", i+1)
			}
			if e.Kind == ToolCall && !e.Hooked {
				t.Errorf("line %d is a tool call, and does not count as proof of the hook", i+1)
			}
		}
	})
}

func TestResultHasTheIDOfItsCall(t *testing.T) {
	forEachAdapter(t, func(t *testing.T, a subject) {
		calls := a.events(t, ToolCall)
		for _, result := range a.events(t, ToolResult) {
			for _, call := range calls {
				same := call.Call.Text() == result.Call.Text()
				if same && (call.Call.ID == "" || call.Call.ID != result.Call.ID) {
					t.Errorf("%s has the ID %q, and its result %q", call.Call.Text(), call.Call.ID, result.Call.ID)
				}
			}
			if !slices.ContainsFunc(calls, func(call Event) bool { return call.Call.ID == result.Call.ID }) {
				t.Errorf("the result of %s has no call", result.Call.Text())
			}
		}
	})
}

func TestParseFailsOnGarbage(t *testing.T) {
	forEachAdapter(t, func(t *testing.T, a subject) {
		whole := string(a.samples[0].Payload)
		for _, garbage := range []string{"", "not JSON", "[1]", `"text"`, whole[:len(whole)/2]} {
			if e, err := a.Parse([]byte(garbage)); err == nil {
				t.Errorf("%q was read as %+v", garbage, e)
			}
		}
	})
}

func TestKnownToolWithUnreadableInputIsHeld(t *testing.T) {
	forEachAdapter(t, func(t *testing.T, a subject) {
		for i, s := range a.samples {
			if s.Want.Kind != ToolCall || s.Want.Command == "" && s.Want.Writes == nil {
				continue
			}
			input := a.mustParse(t, s).Call.Input
			arguments, err := parseObject(input)
			if err != nil {
				t.Fatal(err)
			}
			for name := range arguments {
				set(&arguments, name, 7)
			}
			for _, unreadable := range []json.RawMessage{encode(arguments), encode("text")} {
				call := a.mustParse(t, sample{Payload: bytes.ReplaceAll(s.Payload, input, unreadable)}).Call
				if v := call.Judge(rules.Place{Dir: "/home/me/shop"}); !call.Unreadable || v.Action != rules.Hold {
					t.Errorf("line %d with the input %s gets %+v", i+1, unreadable, v)
				}
			}
		}
	})
}

func TestReplyRefusesOnlyOnARefusal(t *testing.T) {
	const reason = "Keep the build."
	forEachAdapter(t, func(t *testing.T, a subject) {
		isRefusal := refuses[a.name]
		if isRefusal == nil {
			t.Fatalf("the map refuses has no %q", a.name)
		}
		for _, e := range a.events(t, ToolCall) {
			for _, r := range []api.Ruling{{}, {Approved: true}} {
				if reply := a.Reply(e, r); isRefusal(reply) {
					t.Errorf("%+v refuses %s with %q", r, e.Call.Tool, reply)
				}
			}
			for _, r := range []api.Ruling{{Refusal: reason}, {Refusal: reason, Stop: true}} {
				if reply := a.Reply(e, r); !isRefusal(reply) || !strings.Contains(reply, reason) {
					t.Errorf("%+v answers %s with %q", r, e.Call.Tool, reply)
				}
			}
		}
	})
}

func TestReplyCarriesThePersonsAnswer(t *testing.T) {
	const answer = "only after a backup"
	forEachAdapter(t, func(t *testing.T, a subject) {
		for i, s := range a.samples {
			if !s.Want.Waits && s.Want.Kind != Asks {
				continue
			}
			e := a.mustParse(t, s)
			e.Answers = slices.Repeat([]string{answer}, len(e.Questions))
			if reply := a.Reply(e, api.Ruling{Answer: answer}); !strings.Contains(reply, answer) {
				t.Errorf("line %d is answered with %q", i+1, reply)
			}
		}
	})
}

// standIn answers the one question that an adapter puts to its program before a launch:
// Codex's hooks/list.
const standIn = `#!/bin/sh
echo '{"id":2,"result":{"data":[]}}'
while read -r line; do :; done
`

// newLaunch returns a launch whose hook program does not exist.
func newLaunch(t *testing.T) *Launch {
	t.Helper()
	home := t.TempDir()
	missing := filepath.Join(home, "conduit")
	l := &Launch{
		Path:     filepath.Join(home, "agent"),
		Dir:      home,
		Env:      api.Env{"HOME=" + home},
		Hook:     []string{missing, "hook", "kind", "--socket", filepath.Join(home, "socket")},
		MCP:      []string{"team-tools", "mcp"},
		Briefing: func(bool) string { return "You are alice." },
		Scratch:  t.TempDir(),
	}
	if err := os.WriteFile(l.Path, []byte(standIn), 0o700); err != nil {
		t.Fatal(err)
	}
	return l
}

// launchMentions looks in the command line, the environment and the injected files for
// a text, plain or as a JSON string.
func launchMentions(t *testing.T, l *Launch, text string) bool {
	t.Helper()
	places := slices.Concat([]string{l.Path}, l.Args, []string(l.Env))
	err := filepath.WalkDir(l.Scratch, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		places = append(places, string(content))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	all := strings.Join(places, "\n")
	return strings.Contains(all, text) || strings.Contains(all, strings.Trim(string(encode(text)), `"`))
}

func TestGateFailsClosed(t *testing.T) {
	forEachAdapter(t, func(t *testing.T, a subject) {
		l := newLaunch(t)
		if err := a.Inject(l); err != nil {
			t.Fatal(err)
		}
		if !launchMentions(t, l, l.Hook[0]) {
			t.Fatalf("the launch has no hook: %q", l.Args)
		}
		if slices.Contains(hasOwnGate, a.name) {
			return
		}
		if !launchMentions(t, l, l.gateCommand()) {
			t.Fatalf("the launch has no gate command: %q", l.Args)
		}
		_, err := exec.CommandContext(t.Context(), "/bin/sh", "-c", l.gateCommand()).Output()
		exit, failed := errors.AsType[*exec.ExitError](err)
		if !failed || exit.ExitCode() != 2 || !bytes.Contains(exit.Stderr, []byte("was not run")) {
			t.Errorf("with no hook program the gate command ends with %v, want status 2 and a reason", err)
		}
	})
}
