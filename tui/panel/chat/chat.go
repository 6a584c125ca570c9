// Package chat is a project's group chat: what the person, the agents and the
// Supervisor have said, and how each message got on.
package chat

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// maxMessages is how many of the latest messages the panel asks for.
const maxMessages = 200

// Panel is the stream, over a box to write in.
type Panel struct {
	host    panel.Host
	project api.Project
	input   *widget.Field

	watch    client.Watch[api.ChatQuery, []api.ChatMessage]
	revision uint64
	messages []api.ChatMessage
	loaded   bool
	// readErr is why the chat could not be read, and sendErr why a post was refused.
	readErr, sendErr error

	tail    widget.Tail
	entries widget.Cache[[]widget.Entry]
}

// New returns the panel, and the command that fills it.
func New(host panel.Host, project api.Project) (*Panel, tea.Cmd) {
	p := &Panel{host: host, project: project, input: widget.NewProseField("› ", "To every agent, or @name")}
	p.watch = client.Watch[api.ChatQuery, []api.ChatMessage]{
		Server: host.Server, Method: api.ListChat,
		Params: func() api.ChatQuery { return api.ChatQuery{Project: project.ID, Limit: maxMessages} },
		Then: func(_ api.ChatQuery, messages []api.ChatMessage, err error) tea.Cmd {
			p.readErr = err
			if err == nil {
				p.messages = messages
				p.loaded = true
				p.entries.Invalidate()
			}
			return nil
		},
	}
	return p, p.Refresh()
}

// Refresh implements panel.Live. It also fetches while a message is pending, since the
// reason changes without a new revision.
func (p *Panel) Refresh() tea.Cmd {
	news := p.host.World().TeamRevision
	if p.loaded && p.readErr == nil && news == p.revision && !slices.ContainsFunc(p.messages, isPending) {
		return nil
	}
	p.revision = news
	return p.watch.Refresh()
}

func isPending(m api.ChatMessage) bool {
	return slices.ContainsFunc(m.Receipts, func(r api.Receipt) bool { return !r.Delivered && r.Failed == "" })
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	switch action := widget.Action(p.host.Keys(), msg); {
	case action == widget.Accept:
		return p.post()
	case action == widget.Cancel:
		p.host.Close(p)
	case action == widget.Next:
		if names := p.completions(); len(names) > 0 {
			p.complete(names[0])
		}
	case widget.Moves(action):
		p.tail.Scroll(action)
	default:
		p.input.Update(msg)
		p.sendErr = nil
	}
	return nil
}

// completions are the names that the @word being typed could become. Only the
// words that a message starts with address it.
func (p *Panel) completions() (names []string) {
	text := p.input.Value()
	words := strings.Fields(text)
	if len(words) == 0 || strings.HasSuffix(text, " ") || slices.ContainsFunc(words, func(w string) bool { return w[0] != '@' }) {
		return nil
	}
	earlier := words[:len(words)-1]
	begun := strings.ToLower(words[len(words)-1])
	for _, a := range p.host.World().Agents {
		name := "@" + a.Name
		if a.ProjectID == p.project.ID && panel.TakesMessages(a) && strings.HasPrefix(strings.ToLower(name), begun) && !slices.Contains(earlier, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (p *Panel) complete(name string) {
	text := p.input.Value()
	p.input.SetValue(text[:strings.LastIndex(text, " ")+1] + name + " ")
}

// post sends the text, and puts it back in the field if that fails.
func (p *Panel) post() tea.Cmd {
	text := p.input.Value()
	if strings.TrimSpace(text) == "" {
		return nil
	}
	p.input.SetValue("")
	p.tail.Follow()
	return client.Call(p.host.Server(), api.PostChat, api.ChatPost{Project: p.project.ID, Text: text}, func(_ api.ChatMessage, err error) tea.Cmd {
		p.sendErr = err
		if err != nil {
			p.input.SetValue(text + p.input.Value())
		}
		return nil
	})
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	hints := []keymap.Hint{keys.Hint(widget.Accept, "send"), widget.UpDown(keys, "scroll"), keys.Hint(widget.Cancel, "close")}
	if len(p.completions()) > 0 {
		hints[0] = keys.Hint(widget.Next, "complete")
	}
	return hints
}
