package view

import (
	"image"
	"testing"

	"conduit/internal/api"
	"conduit/tui/draw"
	"conduit/tui/layout"
)

func TestComposeDividesTheTerminal(t *testing.T) {
	theme := draw.PlainTheme()
	for name, c := range map[string]struct {
		state State
		stage image.Rectangle
	}{
		"strip and hints":      {State{Size: image.Pt(120, 40)}, image.Rect(0, 1, 120, 39)},
		"a caption":            {State{Size: image.Pt(120, 40), Caption: "demo"}, image.Rect(0, 1, 120, 38)},
		"a sidebar when wide":  {State{Size: image.Pt(150, 40)}, image.Rect(sidebarWidth, 1, 150, 39)},
		"a hidden sidebar":     {State{Size: image.Pt(150, 40), Sidebar: new(false)}, image.Rect(0, 1, 150, 39)},
		"tabs when narrow":     {State{Size: image.Pt(40, 20), Sidebar: new(true)}, image.Rect(0, 2, 40, 19)},
		"no bars when tiny":    {State{Size: image.Pt(40, 3)}, image.Rect(0, 0, 40, 3)},
		"no room for a notice": {State{Size: image.Pt(120, 40), Notice: "hello"}, image.Rect(0, 1, 120, 39)},
	} {
		c.state.World.Agents = []api.Agent{{ID: "alice"}, {ID: "bob"}}
		c.state.Layout = &layout.Arrangement{}
		c.state.Layout.Sync([]string{"alice", "bob"})
		if got := Compose(c.state, &theme).Stage; got != c.stage {
			t.Errorf("%s: the stage is %v, want %v", name, got, c.stage)
		}
	}
}
