package tui

import (
	"image"
	"os"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/store/config"
	"conduit/tui/client"
	"conduit/tui/console"
)

// busy returns a model that shows three full panes at 200x50, and has no server.
func busy(b *testing.B) *model {
	b.Helper()
	out, err := os.Create(os.DevNull)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { out.Close() })
	keys, err := newKeymap(config.Default())
	if err != nil {
		b.Fatal(err)
	}
	m := newModel(Options{ReadOnly: true}, keys, console.New(out, out, true), client.NewLine("", nil), &client.Conn{
		Attached: api.Attached{ProjectID: "p", World: agents("alice", "bob", "carol")},
	})
	m.home().up, m.size, m.send = false, image.Pt(200, 50), func(tea.Msg) {}
	m.settle(false)
	for _, slot := range m.scene.panes {
		size := inside(slot.Area).Size()
		m.applyFrame(frame(slot.Agent, size.X, size.Y, strings.Repeat("\x1b[38;2;1;2;3mword\x1b[m and ", 8)))
	}
	m.paint()
	return m
}

func BenchmarkEcho(b *testing.B) {
	m := busy(b)
	for i := 0; b.Loop(); i++ {
		m.painter.echoOf = "alice"
		edit := api.RowEdit{Head: len(m.screen("alice").Rows[0]) - 1, Text: "xy"[i%2:][:1]}
		m.applyFrame(api.Frame{Agent: "alice", Rows: []api.RowEdit{edit}})
	}
}

func BenchmarkWholePicture(b *testing.B) {
	m := busy(b)
	for b.Loop() {
		m.painter.stale = true
		m.paint()
	}
}
