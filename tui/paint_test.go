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
	"conduit/tui/view"
)

// busyModel returns a model that shows three full panes at 200x50, and has no server.
func busyModel(b *testing.B) *model {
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
	home := client.NewReconnector("", nil)
	m := newModel(Options{ReadOnly: true}, keys, console.New(out, out, true), home, &client.Conn{
		Attached: api.Attached{ProjectID: "p", World: agents("alice", "bob", "carol")},
	})
	m.machines.Apply(client.Down{Reconnector: home})
	m.size = image.Pt(200, 50)
	m.send = func(tea.Msg) {}
	m.reconcile(false)
	for _, slot := range m.scene.Panes {
		size := view.Inside(slot.Area).Size()
		m.painter.ApplyFrame(frame(slot.Agent, size.X, size.Y, strings.Repeat("\x1b[38;2;1;2;3mword\x1b[m and ", 8)))
	}
	m.painter.Paint()
	return m
}

func BenchmarkEcho(b *testing.B) {
	m := busyModel(b)
	for i := 0; b.Loop(); i++ {
		m.painter.ExpectEcho("alice")
		edit := api.RowEdit{Head: len(m.painter.Screen("alice").Rows[0]) - 1, Text: "xy"[i%2:][:1]}
		m.painter.ApplyFrame(api.Frame{Agent: "alice", Rows: []api.RowEdit{edit}})
	}
}

func BenchmarkWholePicture(b *testing.B) {
	m := busyModel(b)
	for b.Loop() {
		m.painter.RedrawSoon()
		m.painter.Paint()
	}
}
