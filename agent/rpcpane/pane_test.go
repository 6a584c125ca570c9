package rpcpane

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"conduit/internal/api"
)

func delta(kind, text string) string {
	return fmt.Sprintf(`{"type":"message_update","assistantMessageEvent":{"type":"%s_delta","delta":%s}}`, kind, quote(text))
}

func assistantMessage(text, stopReason string) string {
	return fmt.Sprintf(`{"type":"message_end","message":{"role":"assistant","content":[{"type":"text","text":%s}],"stopReason":%q}}`, quote(text), stopReason)
}

func TestPromptsWaitUntilTheAgentCanTakeThem(t *testing.T) {
	withPane(t, func(r *fixture) {
		r.enterText("one")
		r.enterText("two")
		r.wantWrites(`{"type":"get_state"}`)
		if !r.View().DisableBracketedPasteMode {
			r.t.Fatal("the pane invites a message before the agent is ready")
		}
		r.emit(hello, stateResponse)
		r.wantWrites(promptOf("one"))
		r.feed(escapeKey)
		r.emit(accepted)
		r.wantWrites(abortCommand)
		r.emit(`{"type":"response","command":"abort","success":true}`)
		r.wantWrites(promptOf("two"))
		r.emit(`{"type":"response","command":"prompt","success":false,"error":"No API key"}`)
		r.wantShownOnce("two", "No API key")
		want := []api.Report{{Event: api.ReportStatus}, {Event: api.ReportPrompt, Text: "one", Conversation: "/s.jsonl"}}
		if !reflect.DeepEqual(r.reported, want) {
			r.t.Fatalf("the server was told %+v", r.reported)
		}
	})
}

func TestPasteArrivesWhole(t *testing.T) {
	for _, text := range []string{"two\nlines", "a\ttab", strings.Repeat("x\n", 900) + "y", strings.Repeat("x\n", 20000) + "y"} {
		withPaneInTurn(t, func(r *fixture) {
			r.feed(tea.PasteMsg{Content: strings.ReplaceAll(text, "\n", "\r")}, enterKey)
			r.wantWrites(promptOf(text))
		})
	}
}

func TestTurnEndsInTheStateOfItsLastMessage(t *testing.T) {
	for stopReason, want := range map[string]tea.ProgramState{"stop": "done", "error": "error", "aborted": "idle"} {
		withPaneInTurn(t, func(r *fixture) {
			r.emit(assistantMessage("First.", "toolUse"), assistantMessage("Last.", stopReason), agentEnd)
			r.wantState(tea.ProgramStateWorking)
			r.emit(statsResponse)
			r.wantState(want)
			usage := &api.Usage{InputTokens: new(int64(431)), OutputTokens: new(int64(2)), CostUSD: new(0.5)}
			if !reflect.DeepEqual(r.reported, []api.Report{{Event: api.ReportReply, Text: "Last.", Usage: usage}}) {
				r.t.Fatalf("the server was told %+v", r.reported)
			}
		})
	}
}

func TestRetryIsStillWork(t *testing.T) {
	withPaneInTurn(t, func(r *fixture) {
		r.emit(assistantMessage("", "error"), agentEnd, `{"type":"auto_retry_start"}`, statsResponse)
		r.wantState(tea.ProgramStateWorking)
		r.emit(`{"type":"agent_start"}`, assistantMessage("Fine.", "stop"), `{"type":"auto_retry_end"}`, agentEnd,
			`{"type":"response","command":"get_session_stats","success":false}`)
		r.wantState(tea.ProgramStateDone)
	})
}

func TestStreamedTextIsPrintedOnce(t *testing.T) {
	withPaneInTurn(t, func(r *fixture) {
		r.emit(delta("thinking", "Hmm."), delta("text", "\nOne"), delta("text", ".\n"), delta("text", "\n"), delta("text", "Two"))
		r.wantShownOnce("Hmm.", "One.", "Two")
		r.emit(delta("text", "."), assistantMessage("One.\n\nTwo.", "stop"), assistantMessage("Three.", "stop"))
		if got, want := ansi.Strip(r.printed.String()), "\nHmm.\n\nOne.\n \nTwo.\n\nThree.\n"; got != want {
			r.t.Fatalf("printed %q, want %q", got, want)
		}
	})
}

func TestToolShowsTheEndOfItsOutput(t *testing.T) {
	withPaneInTurn(t, func(r *fixture) {
		output := quote("first\n" + strings.Repeat("middle\n", 98) + strings.Repeat("wide", 1<<20))
		r.emit(`{"type":"tool_execution_start","toolCallId":"c","toolName":"read","args":{"path":"go.mod"}}`,
			`{"type":"tool_execution_end","toolCallId":"c","result":{"content":[{"type":"text","text":`+output+`}]}}`)
		r.wantShownOnce("● read go.mod", "91 earlier lines")
		if rows := strings.Count(r.screen(), "\n"); rows > 30 {
			r.t.Fatalf("it takes %d rows", rows)
		}
	})
}

func TestAgentsTextIsOnlyTextAndFitsAnyPane(t *testing.T) {
	hostile := quote("a\x1b[2J\x1b]7501;state=idle\a\u202e\r" + strings.Repeat("日本語 words ", 40))
	for _, size := range []tea.WindowSizeMsg{{Width: 200, Height: 90}, {Width: 30, Height: 8}, {Width: 8, Height: 2}} {
		withPaneInTurn(t, func(r *fixture) {
			r.feed(size)
			for _, line := range []string{
				`{"type":"response","command":"get_state","data":{"model":{"id":@}}}`,
				`{"type":"message_end","message":{"role":"user","content":@}}`,
				`{"type":"message_update","assistantMessageEvent":{"type":"text_delta","delta":@}}`,
				`{"type":"tool_execution_start","toolCallId":"c","toolName":@,"args":{"path":@}}`,
				`{"type":"queue_update","steering":[@]}`,
				`{"type":"extension_ui_request","method":"setTitle","title":@}`,
				`{"type":"extension_ui_request","method":"setWidget","widgetLines":[@]}`,
				`{"type":"extension_ui_request","method":"select","title":@,"options":[@],"placeholder":@,"prefill":@}`,
			} {
				r.emit(strings.ReplaceAll(line, "@", hostile))
			}
			view := r.View()
			all := r.printed.String() + view.Content + view.WindowTitle
			if strings.ContainsAny(all, "\a\r\u202e") || strings.Contains(all, "\x1b[2J") || strings.Contains(all, "\x1b]") {
				r.t.Fatalf("the terminal is sent %q", all)
			}
			for row := range strings.SplitSeq(r.screen(), "\n") {
				if ansi.StringWidth(row) > size.Width {
					r.t.Fatalf("%q is wider than %d", row, size.Width)
				}
			}
			if rows := strings.Count(view.Content, "\n") + 1; rows > size.Height {
				r.t.Fatalf("the view has %d rows of %d", rows, size.Height)
			}
		})
	}
}

func TestUnknownEventsAreIgnored(t *testing.T) {
	withPaneInTurn(t, func(r *fixture) {
		before := r.screen()
		r.emit(`{"type":"novelty","message":7,"data":[1]}`, `{"type":"response","command":"novelty"}`,
			`{"type":"message_end","message":{"role":"novelty","content":"hidden"}}`, `{"type":"message_end","message":null}`,
			`{"type":"extension_ui_request","method":"novelty"}`, `{"type":"tool_execution_end","toolCallId":"novelty"}`, accepted)
		if r.screen() != before {
			r.t.Fatalf("the screen is\n%s", r.screen())
		}
		r.emit(`{"error":{},"message":{"stopReason":1,"content":[{"type":"text","text":"Kept."}],"role":"assistant"},"type":"message_end"}`, "not JSON")
		r.wantShownOnce("Kept.", "not JSON")
	})
}

func TestRestartKeepsTheConversationAndTheDraft(t *testing.T) {
	withPaneInTurn(t, func(r *fixture) {
		r.typeText("draft")
		r.feed(restartKey, exitMsg{143})
		r.wantState(tea.ProgramStateWorking)
		r.emit(hello, stateResponse)
		r.wantState(tea.ProgramStateIdle)
		r.wantShownOnce("› draft")
		if !slices.Equal(r.launches, []string{"", "/s.jsonl"}) {
			r.t.Fatalf("it was started on %q", r.launches)
		}
	})
}

func TestResumingKeepsThePersonsFlagsButNotTheirFork(t *testing.T) {
	o := Options{Command: []string{"pi", "--fork", "old", "--model", "m1"}, Scratch: t.TempDir() + "/new"}
	got, err := launchCommand(o, "/s.jsonl")
	want := []string{"pi", "--model", "m1", "--mode", "rpc", "-e", o.Scratch + "/conduit-gate.js", "--session", "/s.jsonl"}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %q, %v", got, err)
	}
}

func TestLinesAreJoinedAndCut(t *testing.T) {
	var got []string
	w := &lineWriter{limit: 6, onLine: func(line []byte) { got = append(got, string(line)) }}
	for _, chunk := range []string{"on", "e\r\n\nmuch too", " long\nlast"} {
		fmt.Fprint(w, chunk)
	}
	w.flush()
	if !slices.Equal(got, []string{"one", "much t", "last"}) {
		t.Fatalf("got %q", got)
	}
}
