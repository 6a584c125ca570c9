package documents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

// row is a document, a folder, a matching line or a version.
type row struct {
	// name ends in a slash for a folder.
	name          string
	label, detail string
	line          int
	version       *api.Version
}

func (r row) isFolder() bool { return strings.HasSuffix(r.name, "/") }

func (r row) isDocument() bool { return r.name != "" && !r.isFolder() && r.version == nil }

func (r row) is(other row) bool {
	return r.name == other.name && r.line == other.line && r.version == other.version
}

func (p *Panel) current() row {
	if p.list.Current >= len(p.rows) {
		return row{}
	}
	return p.rows[p.list.Current]
}

// relist makes the rows again, keeping the current one if it is still there.
func (p *Panel) relist() tea.Cmd {
	was := p.current()
	switch {
	case p.history != nil:
		p.rows = p.history
	case p.query() != "":
		p.rows = matchRows(p.matches)
	default:
		p.rows = p.listingRows()
	}
	i := slices.IndexFunc(p.rows, func(r row) bool { return r.name == p.wanted })
	if i >= 0 {
		p.wanted = ""
	} else {
		i = slices.IndexFunc(p.rows, was.is)
	}
	if i < 0 {
		p.reading = false
	}
	p.list.Current = max(i, 0)
	return p.preview(was)
}

// listingRows are all the pages of a wiki, or one folder of files, folders first.
func (p *Panel) listingRows() []row {
	var folders, documents []row
	for _, d := range p.listing.Documents {
		name, within := strings.CutPrefix(d.Name, p.folder)
		folder, _, nested := strings.Cut(name, "/")
		switch {
		case p.isWiki():
			documents = append(documents, row{name: d.Name, label: name})
		case !within:
		case nested:
			folders = append(folders, row{name: p.folder + folder + "/", label: folder + "/"})
		default:
			documents = append(documents, row{name: d.Name, label: name, detail: textfmt.ByteSize(d.Size)})
		}
	}
	return append(slices.Compact(folders), documents...)
}

func matchRows(matches []api.DocumentMatch) (rows []row) {
	for _, m := range matches {
		r := row{name: m.Name, label: m.Name}
		if m.Line > 0 {
			r.label = fmt.Sprint(m.Name, ":", m.Line)
			r.detail = m.Text
			r.line = m.Line
		}
		rows = append(rows, r)
	}
	return rows
}

func historyRows(page string, versions []api.Version) (rows []row) {
	for _, v := range slices.Backward(versions) {
		rows = append(rows, row{name: page, label: cmp.Or(v.Author, "unknown"), detail: draw.When(v.Time), version: &v})
	}
	return rows
}
