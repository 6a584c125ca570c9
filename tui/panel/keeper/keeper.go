// Package keeper is the conversation with Luna. The server keeps it, so a reply
// goes on when the panel closes, and `conduit ask` shows here too.
package keeper

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// Panel is the conversation, over a box to ask in.
type Panel struct {
	host  panel.Host
	input *widget.Field
	watch client.Watch[api.KeeperQuery, api.KeeperUpdate]
	// news is the last answer, and entries what all of them add up to.
	news    api.KeeperUpdate
	entries []entry
	// readErr is why the conversation could not be read, and sendErr why a question was
	// refused.
	readErr, sendErr error
	tail             widget.Tail
}

// entry keeps its own lines, so that a growing reply wraps no other again.
type entry struct {
	api.KeeperEntry
	lines widget.Cache[[]string]
}

// New returns the panel, and the command that fills it.
func New(host panel.Host) (*Panel, tea.Cmd) {
	p := &Panel{host: host, input: widget.NewProseField("› ", "Ask about any project or agent")}
	p.watch = client.Watch[api.KeeperQuery, api.KeeperUpdate]{
		Server: host.Server, Method: api.ReadKeeper, Then: p.applyUpdate,
		Params: func() api.KeeperQuery { return api.KeeperQuery{After: p.news.Revision} },
	}
	return p, p.watch.Refresh()
}

// Refresh implements panel.Live.
func (p *Panel) Refresh() tea.Cmd {
	if p.host.World().Keeper.Revision == p.news.Revision {
		return nil
	}
	return p.watch.Refresh()
}

func (p *Panel) applyUpdate(_ api.KeeperQuery, news api.KeeperUpdate, err error) tea.Cmd {
	p.readErr = err
	if err != nil {
		return nil
	}
	p.news = news
	p.entries = slices.DeleteFunc(p.entries, func(e entry) bool {
		return e.ID < news.Oldest || slices.ContainsFunc(news.Entries, func(n api.KeeperEntry) bool { return n.ID == e.ID })
	})
	for _, changed := range news.Entries {
		p.entries = append(p.entries, entry{KeeperEntry: changed})
	}
	slices.SortFunc(p.entries, func(a, b entry) int { return cmp.Compare(a.ID, b.ID) })
	return nil
}

func (p *Panel) thinking() bool { return p.host.World().Keeper.Thinking }

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	switch action := widget.Action(p.host.Keys(), msg); {
	case action == widget.Accept:
		return p.ask()
	case action == widget.Cancel && p.thinking():
		return client.Call(p.host.Server(), api.InterruptKeeper, rpc.None{}, func(_ rpc.None, err error) tea.Cmd {
			if err != nil { // a read-only client must still be able to leave
				p.host.Close(p)
			}
			return nil
		})
	case action == widget.Cancel:
		p.host.Close(p)
	case widget.Moves(action):
		p.tail.Scroll(action)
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
	p.tail.Follow()
	return client.Call(p.host.Server(), api.AskKeeper, question, func(_ api.KeeperEntry, err error) tea.Cmd {
		p.sendErr = err
		if err != nil {
			p.input.SetValue(question + p.input.Value())
		}
		return p.watch.Refresh()
	})
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	leave := "close"
	if p.thinking() {
		leave = "interrupt"
	}
	return []keymap.Hint{keys.Hint(widget.Accept, "ask"), widget.UpDown(keys, "scroll"), keys.Hint(widget.Cancel, leave)}
}
