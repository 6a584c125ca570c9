// Package keeper is the conversation with Luna. The server keeps it, so a reply
// goes on when the panel closes, and `conduit ask` shows here too.
package keeper

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/keymap"
	"conduit/tui/link"
	"conduit/tui/panel"
	"conduit/tui/widget"
	"conduit/wire"
)

// Panel is the conversation, over a box to ask in.
type Panel struct {
	host  panel.Host
	input *widget.Field
	// news has every entry, and not only the changed ones.
	news  wire.KeeperNews
	fault error
	view  transcript

	fetching bool
	// stale is set when the conversation changes during a fetch.
	stale bool
}

// New returns the panel, and the command that fills it.
func New(host panel.Host) (*Panel, tea.Cmd) {
	p := &Panel{host: host, input: widget.NewField("› ", "Ask about any project or agent")}
	return p, p.fetch()
}

// Refresh implements panel.Live.
func (p *Panel) Refresh() tea.Cmd {
	if p.host.World().Keeper.Revision == p.news.Revision {
		return nil
	}
	return p.fetch()
}

// fetch asks for what has changed. One call at most is in flight.
func (p *Panel) fetch() tea.Cmd {
	if p.stale = p.fetching; p.stale {
		return nil
	}
	p.fetching = true
	return link.Call(p.host.Server(), wire.ReadKeeper, wire.KeeperQuery{After: p.news.Revision}, func(news wire.KeeperNews, err error) tea.Cmd {
		if p.fetching = false; err != nil {
			p.fault = err
		} else {
			p.news = merge(p.news, news)
		}
		if p.stale {
			return p.fetch()
		}
		return nil
	})
}

func merge(old, news wire.KeeperNews) wire.KeeperNews {
	kept := slices.DeleteFunc(old.Entries, func(e wire.KeeperEntry) bool {
		return e.ID < news.Oldest || slices.ContainsFunc(news.Entries, func(n wire.KeeperEntry) bool { return n.ID == e.ID })
	})
	news.Entries = append(news.Entries, kept...)
	slices.SortFunc(news.Entries, func(a, b wire.KeeperEntry) int { return cmp.Compare(a.ID, b.ID) })
	return news
}

func (p *Panel) thinking() bool { return p.host.World().Keeper.Thinking }

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	switch action := widget.Action(p.host.Keys(), msg); {
	case action == widget.Accept:
		return p.ask()
	case action == widget.Cancel && p.thinking():
		return link.Call(p.host.Server(), wire.InterruptKeeper, wire.None{}, func(_ wire.None, err error) tea.Cmd {
			if err != nil { // a read-only client must still be able to leave
				p.host.Close(p)
			}
			return nil
		})
	case action == widget.Cancel:
		p.host.Close(p)
	case widget.Moves(action):
		p.view.scroll(action)
	default:
		p.input.Update(msg)
	}
	return nil
}

func (p *Panel) ask() tea.Cmd {
	question := p.input.Value()
	if strings.TrimSpace(question) == "" {
		return nil
	}
	p.input.SetValue("")
	p.view.follow()
	return link.Call(p.host.Server(), wire.AskKeeper, question, func(_ wire.KeeperEntry, err error) tea.Cmd {
		if p.fault = err; err != nil {
			p.input.SetValue(question + p.input.Value())
		}
		return p.fetch()
	})
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys, leave := p.host.Keys(), "close"
	if p.thinking() {
		leave = "interrupt"
	}
	return []keymap.Hint{keys.Hint(widget.Accept, "ask"), widget.UpDown(keys, "scroll"), keys.Hint(widget.Cancel, leave)}
}
