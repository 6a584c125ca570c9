package diff

import (
	"cmp"
	"slices"
	"strconv"

	"conduit/internal/api"
)

type kind int

const (
	fileRow kind = iota
	hunkRow
	codeRow
	noteRow
	commentRow
	// introRow is a Line, whose text is styled already.
	introRow
)

// row is a line of the panel, before it is wrapped.
type row struct {
	api.DiffPlace
	kind kind
	// file indexes the diff's files. It is past them for a comment that has lost its place,
	// and -1 in the intro.
	file int
	text string
	// newNumber is where the row is in the file as that is now, or 0 for the whole file.
	newNumber int
	// hunk is set for a codeRow, and index is its place among that one's lines.
	hunk  *hunk
	index int
}

// layOut strings every file's rows together, each comment under its line.
func (v *View) layOut() {
	v.rows = nil
	for _, line := range v.intro {
		v.rows = append(v.rows, row{DiffPlace: api.DiffPlace{Path: line.Path}, kind: introRow, file: -1, text: line.Text})
	}
	v.digits = 1
	waiting := slices.Clone(v.comments)
	for i, f := range v.diff.Files {
		rows := rowsOf(f)
		v.rows = slices.Grow(v.rows, len(rows))
		for _, r := range rows {
			r.file = i
			v.rows = append(v.rows, r)
			v.digits = max(v.digits, len(strconv.Itoa(r.Number)))
			if at := find(waiting, r.DiffPlace); at >= 0 {
				v.rows = append(v.rows, row{DiffPlace: r.DiffPlace, kind: commentRow, file: i, text: waiting[at].Text, newNumber: r.newNumber})
				waiting = slices.Delete(waiting, at, at+1)
			}
		}
	}
	for _, c := range waiting {
		v.rows = append(v.rows,
			row{DiffPlace: c.DiffPlace, kind: noteRow, file: len(v.diff.Files), text: c.Where() + " has changed since this comment, or is not shown"},
			row{DiffPlace: c.DiffPlace, kind: commentRow, file: len(v.diff.Files), text: c.Text})
	}
	v.moveTo(v.cursor)
	v.setPattern(v.pattern)
}

func rowsOf(f api.FileDiff) []row {
	whole := api.DiffPlace{Path: f.Path}
	rows := []row{{DiffPlace: whole, kind: fileRow}}
	if f.Note != "" || len(f.Hunks) == 0 {
		rows = append(rows, row{DiffPlace: whole, kind: noteRow, text: cmp.Or(f.Note, "no lines changed")})
	}
	for _, h := range f.Hunks {
		rows = slices.Grow(rows, 1+len(h.Lines))
		rows = append(rows, row{DiffPlace: whole, kind: hunkRow, text: h.Header, newNumber: h.New})
		shared := &hunk{Hunk: h, path: f.Path}
		before, after := h.Old, h.New
		for i, line := range h.Lines {
			at := api.DiffPlace{Path: f.Path, Number: after, Line: line}
			r := row{DiffPlace: at, kind: codeRow, text: line[1:], newNumber: after, hunk: shared, index: i}
			switch line[0] {
			case '+':
				after++
			case '-':
				r.Number = before
				before++
			case ' ':
				before, after = before+1, after+1
			default:
				r = row{DiffPlace: rows[len(rows)-1].DiffPlace, kind: noteRow, text: line, newNumber: after}
			}
			rows = append(rows, r)
		}
	}
	return rows
}

// samePlace allows for a line that is added in the whole diff, and unchanged since the comments.
func samePlace(a, b api.DiffPlace) bool {
	stays := func(at api.DiffPlace) bool { return at.Line != "" && at.Line[0] != '-' }
	return a == b || a.Number == b.Number && a.Path == b.Path && stays(a) && stays(b) && a.Line[1:] == b.Line[1:]
}
