package vterm

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// observed is a terminal with a record of what it told its handler.
type observed struct {
	*Terminal
	replies  strings.Builder
	scrolled []string
}

func observe(term *Terminal) *observed {
	o := &observed{Terminal: term}
	term.SetHandler(Handler{
		Reply:    func(b []byte) { o.replies.Write(b) },
		Scrolled: func(line []byte) { o.scrolled = append(o.scrolled, string(line)) },
	})
	return o
}

func run(cols, rows int, output string) *observed {
	o := observe(New(cols, rows))
	o.feed(output)
	return o
}

func (t *Terminal) feed(output string) { _, _ = t.Write([]byte(output)) }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The expected results in cases.jsonl are those of xterm.js 6.
func TestCases(t *testing.T) {
	for record := range bytes.Lines(must(os.ReadFile("testdata/cases.jsonl"))) {
		var c struct {
			Name, Title, Reply string
			Size, Cursor       [2]int
			Writes             []string `json:"writes_hex"`
			Resize             []int    `json:"then_resize"`
			Rows, History      []string
		}
		if err := json.Unmarshal(record, &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.Name, func(t *testing.T) {
			term := observe(New(c.Size[0], c.Size[1]))
			for _, w := range c.Writes {
				term.feed(string(must(hex.DecodeString(w))))
			}
			if c.Resize != nil {
				term.Resize(c.Resize[0], c.Resize[1])
			}
			equal(t, "screen", term.Text(false), c.Rows)
			equal(t, "history and screen", term.Text(true), append(c.History, c.Rows...))
			equal(t, "cursor", [2]int{term.Cursor().X, term.Cursor().Y}, c.Cursor)
			equal(t, "title", term.Title(), c.Title)
			if c.Reply != "" {
				equal(t, "reply", term.replies.String(), c.Reply)
			}
		})
	}
}
