package diff

import (
	"regexp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/keymap"
	"conduit/tui/widget"
)

// View is a diff's rows with a cursor. The zero value is empty.
type View struct {
	intro []Line
	diff  api.Diff
	// comments are those not yet sent. The server stores them too.
	comments []api.Comment

	rows []row
	// cursor and top index rows; page is how many were last in view.
	cursor, top, page int
	// digits is the width of the longest line number.
	digits int
	files  widget.List
	// listing gives the keys to the list of files.
	listing bool
	// locked keeps a click from moving the cursor.
	locked bool

	// pattern is set during a search, and matches indexes the rows that it is in.
	pattern *regexp.Regexp
	matches []int

	// rendered has the lines of the rows that were lately drawn, for one shape.
	rendered map[int][]string
	shape    shape
}

// Line is a row of text above the first file.
type Line struct {
	// Text is styled, and safe to show.
	Text string
	// Path is set if the row is about one file.
	Path string
	// Anchor, if set, names the row for GoToAnchor.
	Anchor string
}

// Show replaces the diff. The cursor stays on its line, or else as near to it as it can.
func (v *View) Show(diff api.Diff) {
	was := v.current()
	above := v.cursor - v.top
	v.diff = diff
	v.layOut()
	if was.kind == introRow {
		return
	}
	v.moveTo(v.nearest(was))
	v.top = v.cursor - above
}

// nearest returns the row that best stands for one of an earlier diff, or else 0.
func (v *View) nearest(was row) (at int) {
	passed := false
	for i, r := range v.rows {
		switch {
		case r.kind == introRow || r.Path != was.Path:
		case was.Line != "" && samePlace(r.DiffPlace, was.DiffPlace):
			return i
		case !passed:
			at = i
			passed = r.newNumber >= was.newNumber
		}
	}
	return at
}

// SetIntro replaces the rows above the first file. A cursor in the diff stays on its line.
func (v *View) SetIntro(intro []Line) {
	if slices.Equal(intro, v.intro) {
		return
	}
	if len(v.intro) > 0 && v.cursor >= len(v.intro) {
		grown := len(intro) - len(v.intro)
		v.cursor += grown
		v.top += grown
	}
	v.intro = intro
	v.layOut()
}

// Path returns the file under the cursor, or "".
func (v *View) Path() string { return v.current().Path }

// GoToAnchor brings a row of the intro to the top, if there is one of that name.
func (v *View) GoToAnchor(anchor string) {
	v.showRow(slices.IndexFunc(v.intro, func(line Line) bool { return line.Anchor == anchor }))
}

// GoToPath brings a file's diff to the top, or else its row in the intro.
func (v *View) GoToPath(path string) {
	i := slices.IndexFunc(v.rows, func(r row) bool { return r.kind == fileRow && r.Path == path })
	if i < 0 {
		i = slices.IndexFunc(v.intro, func(line Line) bool { return line.Path == path })
	}
	v.showRow(i)
}

// FileHint is the hint for the keys that go from file to file.
func FileHint(keys *keymap.Map) keymap.Hint { return keys.Pair(nextFile, previousFile, "file") }

// Navigate follows the wheel, or a key that moves about in a diff.
func (v *View) Navigate(keys *keymap.Map, msg tea.Msg) {
	const wheelRows = 3
	switch key, pressed := msg.(tea.KeyPressMsg); {
	case pressed:
		v.move(keys.Pressed(inDiff, key))
	case widget.Action(keys, msg) == widget.Up:
		v.scroll(-wheelRows)
	case widget.Action(keys, msg) == widget.Down:
		v.scroll(wheelRows)
	}
}

func (v *View) move(action keymap.Action) {
	if v.pattern != nil && action == nextFile {
		v.goToMatch(v.cursor+1, 1)
		return
	}
	if v.pattern != nil && (action == previousFile || action == previousMatch) {
		v.goToMatch(v.cursor-1, -1)
		return
	}
	switch action {
	case down:
		v.step(1)
	case up:
		v.step(-1)
	case pageDown:
		v.scroll(v.page)
	case pageUp:
		v.scroll(-v.page)
	case first:
		v.moveTo(0)
	case last:
		v.moveTo(len(v.rows))
	case nextFile:
		v.jump(fileRow, 1)
	case previousFile:
		v.jump(fileRow, -1)
	case nextHunk:
		v.jump(hunkRow, 1)
	case previousHunk:
		v.jump(hunkRow, -1)
	}
}

func (v *View) current() row {
	if len(v.rows) == 0 {
		return row{}
	}
	return v.rows[v.cursor]
}

func (v *View) moveTo(i int) { v.cursor = max(min(i, len(v.rows)-1), 0) }

func (v *View) step(by int) {
	if v.listing {
		v.showFile(v.current().file + by)
	} else {
		v.moveTo(v.cursor + by)
	}
}

func (v *View) scroll(by int) {
	v.top += by
	v.moveTo(v.cursor + by)
}

// jump brings the nearest row of a kind, one way or the other, to the top.
func (v *View) jump(to kind, direction int) {
	for i := v.cursor + direction; i >= 0 && i < len(v.rows); i += direction {
		if v.rows[i].kind == to {
			v.cursor, v.top = i, i
			return
		}
	}
}

func (v *View) showFile(file int) {
	v.showRow(slices.IndexFunc(v.rows, func(r row) bool { return r.file == file }))
}

// showRow brings a row to the top. For -1 it does nothing.
func (v *View) showRow(i int) {
	if i >= 0 {
		v.cursor, v.top = i, i
	}
}
