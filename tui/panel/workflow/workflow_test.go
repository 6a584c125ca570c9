package workflow

import (
	"errors"
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/store/config"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/widget"
)

// fullBoard returns a board of n cards in every column, with text in each of its fields.
func fullBoard(n int, state api.RunState, text string) api.Board {
	began := time.Now().Add(-time.Hour)
	stage := api.BoardStage{Phase: api.PhaseWork, State: state, Reason: text, Done: n / 5, Total: n, Began: began, Last: began.Add(time.Hour)}
	b := api.Board{
		Revision: 1, Queue: api.BoardRoot{Dir: "queue"}, Name: text, Goal: text, Error: text, Stages: []api.BoardStage{stage}, Active: stage,
		Latest: api.CardUpdate{Title: text, Note: text}, Runs: []api.RunSummary{{BoardStage: stage, Name: text}},
		Detail: &api.CardDetail{
			Instruction: text, Receipt: text, ReceiptPath: text, Artifacts: []string{text}, Updates: []api.CardUpdate{{Note: text}},
			Check: &api.CardCheck{Evidence: text}, Comments: []api.CardComment{{Text: text, Status: text}},
		},
	}
	for i := range n {
		at := began.Add(time.Duration(i) * time.Second)
		b.Cards = append(b.Cards, api.Card{
			CardKey: api.CardKey{Phase: api.PhaseWork, ID: fmt.Sprint(i)}, Title: fmt.Sprint("c", i, "x ", text), Line: text,
			Column: api.Column(i) % api.Columns, Attempt: i % 3, MaxAttempts: 5, SelfChecked: i%2 == 0, Began: at, Ended: at.Add(time.Minute),
		})
	}
	return b
}

func testHost(tb testing.TB) *window {
	tb.Helper()
	keys, err := ownKeys(config.Default())
	if err != nil {
		tb.Fatal(err)
	}
	return &window{keys: keys}
}

func render(p *Panel, cols, rows int) string {
	surface := draw.Surface{Theme: draw.PlainTheme()}
	p.Draw(surface.Begin(image.Pt(cols, rows)))
	return surface.Cells.String()
}

func TestBoardDrawsEscapedTextAtAnySize(t *testing.T) {
	card := api.CardKey{Phase: api.PhaseWork, ID: "1"}
	editing, starting := &Panel{}, &Panel{}
	editing.dialog = &editor{panel: editing, text: widget.NewTextArea(), card: card, loading: true}
	starting.dialog = &starter{panel: starting, err: errors.New("\x1b[2J")}
	for _, p := range []*Panel{{}, {flipped: true}, editing, starting, {query: api.BoardQuery{Runs: true}}, {query: api.BoardQuery{Card: card}, selected: card, chosen: true}} {
		p.host = testHost(t)
		flipped := p.flipped
		p.applyBoard(fullBoard(12, api.RunRunning, "\x1b[2J\u202e会計\nand on"))
		p.flipped = flipped
		for _, cols := range []int{0, 1, 5, 20, 40, 77, 200} {
			for _, rows := range []int{0, 1, 4, 9, 14, 40} {
				shown := render(p, cols, rows)
				if strings.ContainsAny(shown, "\x1b\u202e") || cols == 200 && rows == 40 && !strings.Contains(shown, "␛[2J<U+202E>") {
					t.Fatalf("%dx%d:\n%s", cols, rows, shown)
				}
			}
		}
	}
}

func TestChosenCardIsAlwaysInView(t *testing.T) {
	for _, state := range []api.RunState{api.RunRunning, api.RunDone} {
		for _, cols := range []int{40, 80, 200} {
			p := &Panel{host: testHost(t)}
			p.applyBoard(fullBoard(1000, state, "a title"))
			for _, action := range []keymap.Action{left, pageDown, last, up, left, pageUp, first, right, down} {
				p.perform(action)
				card, _ := p.current()
				if shown := render(p, cols, 24); !strings.Contains(shown, "c"+card.ID+"x") {
					t.Fatalf("after %s, card %s is not in:\n%s", action, card.ID, shown)
				}
			}
		}
	}
}

func TestClockTicksOnlyWhileSomethingRuns(t *testing.T) {
	for _, state := range []api.RunState{api.RunUnstarted, api.RunRunning, api.RunPaused, api.RunDone, api.RunFailed} {
		p := &Panel{host: &window{}}
		b := fullBoard(1, state, "")
		if state == api.RunRunning {
			b.Active.Since = time.Now()
		}
		p.applyBoard(b)
		if (p.tick() != nil) != (state == api.RunRunning) {
			t.Errorf("%s: ticking is %v", state, p.ticking)
		}
	}
}

// BenchmarkAThousandCards is a new snapshot applied and drawn, at 200 by 50.
func BenchmarkAThousandCards(b *testing.B) {
	for name, state := range map[string]api.RunState{"columns": api.RunRunning, "timeline": api.RunDone} {
		b.Run(name, func(b *testing.B) {
			p := &Panel{host: testHost(b)}
			board := fullBoard(1000, state, "Review the file for faults")
			surface := draw.Surface{Theme: draw.NewTheme(true)}
			for b.Loop() {
				p.applyBoard(board)
				p.Draw(surface.Begin(image.Pt(200, 50)))
			}
		})
	}
}
