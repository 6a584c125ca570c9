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
}

// layOut strings every file's rows together, each comment under its line.
func (v *View) layOut() {
	v.rows = nil
	for _, line := range v.intro {
		v.rows = append(v.rows, row{api.DiffPlace{Path: line.Path}, introRow, -1, line.Text})
	}
	v.digits = 1
	waiting := slices.Clone(v.comments)
	for i, f := range v.diff.Files {
		for _, r := range rowsOf(f) {
			r.file = i
			v.rows = append(v.rows, r)
			v.digits = max(v.digits, len(strconv.Itoa(r.Number)))
			if at := find(waiting, r.DiffPlace); at >= 0 {
				v.rows = append(v.rows, row{r.DiffPlace, commentRow, i, waiting[at].Text})
				waiting = slices.Delete(waiting, at, at+1)
			}
		}
	}
	for _, c := range waiting {
		v.rows = append(v.rows,
			row{c.DiffPlace, noteRow, len(v.diff.Files), c.Where() + " has changed since this comment"},
			row{c.DiffPlace, commentRow, len(v.diff.Files), c.Text})
	}
	v.moveTo(v.cursor)
}

func rowsOf(f api.FileDiff) []row {
	whole := api.DiffPlace{Path: f.Path}
	rows := []row{{DiffPlace: whole, kind: fileRow}}
	if f.Note != "" || len(f.Hunks) == 0 {
		rows = append(rows, row{DiffPlace: whole, kind: noteRow, text: cmp.Or(f.Note, "no lines changed")})
	}
	for _, hunk := range f.Hunks {
		rows = append(rows, row{DiffPlace: whole, kind: hunkRow, text: hunk.Header})
		before, after := hunk.Old, hunk.New
		for _, line := range hunk.Lines {
			r := row{DiffPlace: api.DiffPlace{Path: f.Path, Number: after, Line: line}, kind: codeRow, text: line[1:]}
			switch line[0] {
			case '+':
				after++
			case '-':
				r.Number = before
				before++
			case ' ':
				before, after = before+1, after+1
			default:
				r = row{DiffPlace: rows[len(rows)-1].DiffPlace, kind: noteRow, text: line}
			}
			rows = append(rows, r)
		}
	}
	return rows
}
