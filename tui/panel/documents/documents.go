// Package documents browses a project's wiki or its shared folder. A page is
// edited as a copy on the client's machine, which is kept until it is saved.
package documents

import (
	"path"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// Panel is a list, and the text of its current row.
type Panel struct {
	host    panel.Host
	project api.Project
	scope   api.DocumentScope

	listing api.Listing
	loaded  bool
	// folder is the one being browsed, with its last slash.
	folder  string
	search  *widget.Field
	matches []api.DocumentMatch
	// history, if set, is listed in place of the documents.
	history []row

	rows []row
	list widget.List
	// wanted is the name to point at once it is listed.
	wanted string

	document api.Document
	// readErr is why the current row has no text.
	readErr error
	text    widget.Text
	lines   widget.Cache[[]string]

	// reading gives the text the keys and the whole panel.
	reading bool
	// typing is the field that has the keys, if one has.
	typing *widget.Field
	name   *widget.Field
	// listErr is why the list is out of date, and err why the last action failed.
	listErr, err error
	// drafts are the edits that could not be saved, by page.
	drafts map[string]*draft
	// closed is set once the panel has closed. Errors are then shown as notices.
	closed bool

	lister   client.Watch[api.DocumentScope, api.Listing]
	searcher client.Watch[api.DocumentSearch, []api.DocumentMatch]
	reader   client.Watch[api.DocumentRef, api.Document]
}

// New returns the panel, reading the named document if there is one, and the
// command that fills it.
func New(host panel.Host, project api.Project, place api.Place, name string) (*Panel, tea.Cmd) {
	p := &Panel{
		host: host, project: project, scope: api.DocumentScope{Project: project.ID, Place: place},
		wanted: name, reading: name != "", drafts: map[string]*draft{},
		search: widget.NewField("Search  ", "names and text"), name: widget.NewField("New page  ", "its name"),
	}
	p.lister = client.Watch[api.DocumentScope, api.Listing]{
		Server: host.Server, Method: api.ListDocuments, Then: p.applyListing,
		Params: func() api.DocumentScope { return p.scope },
	}
	p.searcher = client.Watch[api.DocumentSearch, []api.DocumentMatch]{
		Server: host.Server, Method: api.SearchDocuments, Then: p.applyMatches,
		Params: func() api.DocumentSearch { return api.DocumentSearch{DocumentScope: p.scope, Text: p.query()} },
	}
	p.reader = client.Watch[api.DocumentRef, api.Document]{
		Server: host.Server, Method: api.ReadDocument, Then: p.applyDocument,
		Params: func() api.DocumentRef { return p.ref(p.current().name) },
	}
	return p, p.Refresh()
}

func (p *Panel) ref(name string) api.DocumentRef {
	return api.DocumentRef{DocumentScope: p.scope, Name: name}
}

func (p *Panel) query() string { return strings.TrimSpace(p.search.Value()) }

func (p *Panel) isWiki() bool { return p.scope.Place == api.Wiki }

// Refresh implements panel.Live. Agents also write these folders directly, which the
// server does not report, so it lists them on any change and reads only what differs.
func (p *Panel) Refresh() tea.Cmd { return p.lister.Refresh() }

func (p *Panel) applyListing(_ api.DocumentScope, listing api.Listing, err error) tea.Cmd {
	p.listErr = err
	if err != nil || p.loaded && slices.EqualFunc(listing.Documents, p.listing.Documents, same) {
		return nil
	}
	p.listing = listing
	p.loaded = true
	return p.find()
}

func same(a, b api.DocumentInfo) bool {
	return a.Name == b.Name && a.Size == b.Size && a.Modified.Equal(b.Modified)
}

// find brings the rows into line with the listing and the search.
func (p *Panel) find() tea.Cmd {
	if p.query() != "" {
		return p.searcher.Refresh()
	}
	p.matches = nil
	return p.relist()
}

func (p *Panel) applyMatches(asked api.DocumentSearch, matches []api.DocumentMatch, err error) tea.Cmd {
	if asked.Text != p.query() || asked.Text == "" {
		return nil
	}
	p.matches = matches
	p.listErr = err
	return p.relist()
}

func (p *Panel) applyDocument(asked api.DocumentRef, document api.Document, err error) tea.Cmd {
	if now := p.current(); asked.Name == now.name && now.isDocument() {
		document.Name = asked.Name
		p.document = document
		p.readErr = err
		p.lines.Invalidate()
	}
	return nil
}

// preview shows the text of the current row, starting afresh if that is a new one.
func (p *Panel) preview(was row) tea.Cmd {
	now := p.current()
	if !now.is(was) {
		p.text = widget.Text{}
		p.readErr = nil
		p.lines.Invalidate()
	}
	switch {
	case now.version != nil:
		info := api.DocumentInfo{Name: now.name, Modified: now.version.Time, Size: now.version.Size}
		p.document = api.Document{DocumentInfo: info, Text: now.version.Text, Author: now.version.Author}
	case now.name != was.name || was.version != nil:
		p.document = api.Document{}
	}
	if !now.isDocument() {
		return nil
	}
	return p.reader.Refresh()
}

// ready reports whether the text of the current row has come.
func (p *Panel) ready() bool { return p.document.Name != "" && p.readErr == nil }

func (p *Panel) showHistory() tea.Cmd {
	page := p.current().name
	return client.Call(p.host.Server(), api.ListVersions, p.ref(page), func(versions []api.Version, err error) tea.Cmd {
		p.err = err
		if err != nil || page != p.current().name {
			return nil
		}
		if len(versions) == 0 {
			p.host.Notify("No version of " + page + " has been written through Conduit.")
			return nil
		}
		p.history = historyRows(page, versions)
		p.reading = false
		return p.relist()
	})
}

// enter browses a folder, pointing at the one that was left.
func (p *Panel) enter(folder string) tea.Cmd {
	if strings.HasPrefix(p.folder, folder) {
		p.wanted = p.folder
	}
	p.folder = folder
	p.list.Current = 0
	return p.relist()
}

func (p *Panel) parent() string {
	parent, _ := path.Split(strings.TrimSuffix(p.folder, "/"))
	return parent
}
