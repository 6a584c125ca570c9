package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"conduit/tui/widget"
	"conduit/wire"
)

type comment struct {
	place
	text string
}

// unsent holds comments by agent ID. They outlive the panel, which a gate or any
// other panel may replace in the middle of a review. Only the interface's
// goroutine uses it.
var unsent = map[string][]comment{}

func find(comments []comment, at place) int {
	return slices.IndexFunc(comments, func(c comment) bool { return c.place == at })
}

func (at place) where() string {
	switch {
	case at.line == "":
		return at.path
	case at.line[0] == '-':
		return fmt.Sprintf("%s, removed line %d", at.path, at.number)
	}
	return fmt.Sprintf("%s:%d", at.path, at.number)
}

func (p *Panel) beginComment() {
	if len(p.rows) == 0 {
		return
	}
	p.about = p.current().place
	p.field = widget.NewField("Comment  ", "on "+wire.VisibleLine(p.about.where()))
	if i := find(unsent[p.agent.ID], p.about); i >= 0 {
		p.field.SetValue(unsent[p.agent.ID][i].text)
		p.field.Placeholder = "leave it empty to delete it"
	}
}

func (p *Panel) editComment(msg tea.Msg) {
	switch widget.Action(p.host.Keys(), msg) {
	case widget.Accept:
		written := comment{p.about, strings.TrimSpace(p.field.Value())}
		comments := slices.DeleteFunc(unsent[p.agent.ID], func(c comment) bool { return c.place == written.place })
		if written.text != "" {
			comments = append(comments, written)
		}
		unsent[p.agent.ID], p.field = comments, nil
		p.layOut()
	case widget.Cancel:
		p.field = nil
	default:
		p.field.Update(msg)
	}
}

func (p *Panel) send() tea.Cmd {
	comments := slices.Clone(unsent[p.agent.ID])
	if len(comments) == 0 {
		p.host.Tell("There is no comment to send; " + p.host.Keys().Key(addComment) + " writes one.")
		return nil
	}
	message := wire.Message{Agent: p.agent.ID, Text: review(comments)}
	return request(p, "Sending…", wire.SendMessage, message, func(delivery wire.Delivery) tea.Cmd {
		unsent[p.agent.ID] = slices.DeleteFunc(unsent[p.agent.ID], func(c comment) bool { return slices.Contains(comments, c) })
		p.layOut()
		if count := wire.Count(len(comments), "comment"); delivery.Delivered {
			p.host.Tell("Sent " + count + " to " + p.agent.Name + ".")
		} else {
			p.host.Tell("Queued " + count + ": " + delivery.Waiting + ".")
		}
		return nil
	})
}

// review is the one message. It quotes each line, as the numbers may have moved on.
func review(comments []comment) string {
	const quoted = 200
	parts := []string{"Comments on your changes:"}
	for _, c := range slices.SortedStableFunc(slices.Values(comments), func(a, b comment) int {
		return cmp.Or(strings.Compare(a.path, b.path), a.number-b.number)
	}) {
		part := wire.VisibleLine(c.where()) + "\n"
		if c.line != "" {
			part += "> " + ansi.Truncate(wire.VisibleCode(strings.TrimSpace(c.line[1:]), " "), quoted, "…") + "\n"
		}
		parts = append(parts, part+c.text)
	}
	return strings.Join(parts, "\n\n")
}
