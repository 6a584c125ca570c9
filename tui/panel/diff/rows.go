package diff

import (
	"cmp"
	"slices"
	"strconv"

	"conduit/wire"
)

type kind int

const (
	fileRow kind = iota
	hunkRow
	codeRow
	noteRow
	commentRow
)

// place is what a comment is about: a line, or with no line a whole file.
type place struct {
	path string
	// number counts in the old file for a removed line, and else in the new one.
	number int
	// line starts with its sign.
	line string
}

// row is a line of the panel, before it is wrapped.
type row struct {
	place
	kind kind
	// file indexes the diff's files. It is past them for a comment that has lost its place.
	file int
	text string
}

// layOut strings every file's rows together, each comment under its line.
func (p *Panel) layOut() {
	p.rows, p.digits = nil, 1
	waiting := slices.Clone(unsent[p.agent.ID])
	for i, f := range p.diff.Files {
		for _, r := range rowsOf(f) {
			r.file = i
			p.rows, p.digits = append(p.rows, r), max(p.digits, len(strconv.Itoa(r.number)))
			if at := find(waiting, r.place); at >= 0 {
				p.rows = append(p.rows, row{r.place, commentRow, i, waiting[at].text})
				waiting = slices.Delete(waiting, at, at+1)
			}
		}
	}
	for _, c := range waiting {
		p.rows = append(p.rows,
			row{c.place, noteRow, len(p.diff.Files), c.where() + " has changed since this comment"},
			row{c.place, commentRow, len(p.diff.Files), c.text})
	}
	p.moveTo(p.cursor)
}

func rowsOf(f wire.FileDiff) []row {
	whole := place{path: f.Path}
	rows := []row{{place: whole, kind: fileRow}}
	if f.Note != "" || len(f.Hunks) == 0 {
		rows = append(rows, row{place: whole, kind: noteRow, text: cmp.Or(f.Note, "no lines changed")})
	}
	for _, hunk := range f.Hunks {
		rows = append(rows, row{place: whole, kind: hunkRow, text: hunk.Header})
		before, after := hunk.Old, hunk.New
		for _, line := range hunk.Lines {
			r := row{place: place{f.Path, after, line}, kind: codeRow, text: line[1:]}
			switch line[0] {
			case '+':
				after++
			case '-':
				r.number = before
				before++
			case ' ':
				before, after = before+1, after+1
			default:
				r = row{place: rows[len(rows)-1].place, kind: noteRow, text: line}
			}
			rows = append(rows, r)
		}
	}
	return rows
}
