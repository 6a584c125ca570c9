package diff

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

func (v *View) drawFiles(c draw.Canvas) {
	t := c.Theme
	v.files.Current = min(v.current().file, len(v.diff.Files)-1)
	v.files.Draw(c, len(v.diff.Files), func(i int, row draw.Canvas) {
		f := v.diff.Files[i]
		room := row.PutRight(0, Counts(t, f.Added, f.Removed)) - 3
		row.Put(0, 0, ChangeLetter(t, f.Change)+" "+draw.FitEnd(textfmt.VisibleLine(f.Path), room))
	}, func() tea.Cmd {
		if !v.locked {
			v.showFile(v.files.Current)
			v.listing = false
		}
		return nil
	})
}

// ChangeLetter is the file's sign in `git status`.
func ChangeLetter(t *draw.Theme, change api.Change) string {
	switch change {
	case api.FileAdded:
		return t.Good.Render("A")
	case api.FileDeleted:
		return t.Bad.Render("D")
	case api.FileRenamed:
		return t.Accent.Render("R")
	}
	return t.Warn.Render("M")
}

// Counts shows the lines added and removed, leaving out a zero.
func Counts(t *draw.Theme, added, removed int) string {
	var plus, minus string
	if added > 0 {
		plus = t.Good.Render(fmt.Sprint("+", added))
	}
	if removed > 0 {
		minus = t.Bad.Render(fmt.Sprint("-", removed))
	}
	return draw.Join(" ", plus, minus)
}
