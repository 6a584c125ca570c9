package documents

import (
	"path"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/keymap"
	"conduit/tui/widget"
)

const inDocuments keymap.Mode = "documents"

const (
	open     keymap.Action = "page-open"
	back     keymap.Action = "page-back"
	search   keymap.Action = "page-search"
	edit     keymap.Action = "page-edit"
	create   keymap.Action = "page-new"
	history  keymap.Action = "page-history"
	restore  keymap.Action = "page-restore"
	copyPath keymap.Action = "page-copy-path"
	reload   keymap.Action = "page-reload"
)

// Keys are the default keys of the wiki and the shared folder.
var Keys = keymap.Section{Title: "In the wiki and shared files", Mode: inDocuments, Bindings: []keymap.Binding{
	keymap.Bind(open, "enter right", "read it, or open a folder", ""),
	keymap.Bind(back, "esc q left backspace", "back, or close", ""),
	keymap.Bind(search, "/", "search names and text", ""),
	keymap.Bind(edit, "e", "edit the page in $EDITOR", ""),
	keymap.Bind(create, "n", "new page", ""),
	keymap.Bind(history, "h", "its versions", ""),
	keymap.Bind(restore, "R", "make that version the latest", ""),
	keymap.Bind(copyPath, "y", "copy its path", ""),
	keymap.Bind(reload, "r", "list again", ""),
}}

// available reports whether an action means anything just now.
func (p *Panel) available(action keymap.Action) bool {
	now := p.current()
	switch action {
	case open:
		return !p.reading && now.name != ""
	case search:
		return p.history == nil
	case create:
		return p.isWiki() && p.history == nil
	case edit:
		return p.isWiki() && now.isDocument()
	case history:
		return now.isDocument()
	case restore:
		return now.version != nil
	case copyPath:
		return now.name != "" && now.version == nil
	}
	return action != ""
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	common := widget.Action(p.host.Keys(), msg)
	own := widget.Pressed(p.host.Keys(), inDocuments, msg)
	switch {
	case widget.Moves(common):
		return p.move(common)
	case p.typing != nil:
		return p.editField(common, msg)
	case p.available(own):
		return p.do(own)
	case common == widget.Cancel:
		p.host.Close(p)
	}
	return nil
}

func (p *Panel) move(action keymap.Action) tea.Cmd {
	if p.reading {
		p.text.Scroll(action)
		return nil
	}
	was := p.current()
	p.list.Move(action, len(p.rows))
	return p.preview(was)
}

func (p *Panel) editField(action keymap.Action, msg tea.Msg) tea.Cmd {
	field := p.typing
	switch action {
	case widget.Accept:
		p.typing = nil
		if field == p.name {
			return p.create(strings.TrimSpace(p.name.Value()))
		}
		return nil
	case widget.Cancel:
		p.typing = nil
		field.SetValue("")
	default:
		field.Update(msg)
	}
	p.err = nil
	if field == p.name {
		return nil
	}
	return p.find()
}

func (p *Panel) do(action keymap.Action) tea.Cmd {
	now := p.current()
	p.err = nil
	switch action {
	case open:
		if now.isFolder() {
			return p.enter(now.name)
		}
		p.reading = true
	case back:
		return p.back()
	case search:
		p.typing = p.search
		p.reading = false
	case create:
		p.typing = p.name
	case edit:
		return p.edit(now.name)
	case history:
		return p.showHistory()
	case restore:
		return p.restore(now.name, now.version.Number)
	case copyPath:
		if p.isWiki() {
			now.name += ".md"
		}
		return p.host.Copy(path.Join(p.listing.Dir, now.name))
	case reload:
		return p.Refresh()
	}
	return nil
}

// back undoes the last step inwards.
func (p *Panel) back() tea.Cmd {
	switch {
	case p.reading:
		p.reading = false
	case p.history != nil:
		p.wanted = p.current().name
		p.history = nil
		return p.relist()
	case p.query() != "":
		p.search.SetValue("")
		return p.find()
	case p.folder != "":
		return p.enter(p.parent())
	default:
		p.host.Close(p)
	}
	return nil
}

// Hints implements panel.Panel.
func (p *Panel) Hints() (hints []keymap.Hint) {
	keys := p.host.Keys()
	if p.typing != nil {
		return []keymap.Hint{keys.Hint(widget.Accept, "accept"), keys.Hint(widget.Cancel, "cancel")}
	}
	offer := func(action keymap.Action, does string) {
		if p.available(action) {
			hints = append(hints, keys.Hint(action, does))
		}
	}
	offer(open, "open")
	offer(restore, "restore")
	offer(edit, "edit")
	offer(create, "new")
	offer(search, "search")
	offer(history, "versions")
	offer(copyPath, "copy path")
	offer(back, "back")
	return hints
}
