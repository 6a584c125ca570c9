package diff

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/widget"
)

func find(comments []api.Comment, at api.DiffPlace) int {
	return slices.IndexFunc(comments, func(c api.Comment) bool { return samePlace(c.DiffPlace, at) })
}

// loadComments fetches the comments that were written before the panel opened.
func (p *Panel) loadComments() tea.Cmd {
	return client.Queue(p.host.Server(), api.ListComments, p.agent.ID, func(stored []api.Comment, err error) tea.Cmd {
		if err != nil {
			p.host.Notify("Earlier comments cannot be shown: " + err.Error())
			return nil
		}
		for _, written := range p.view.comments {
			stored = api.WithComment(stored, written)
		}
		p.view.comments = stored
		if p.view.diff.Dir != "" { // otherwise they are laid out when the diff comes
			p.view.layOut()
		}
		return nil
	})
}

func (p *Panel) beginComment() {
	if len(p.view.rows) == 0 || !p.require(rpc.Reviewer) {
		return
	}
	p.commentAt = p.view.current().DiffPlace
	p.field = widget.NewProseField("Comment  ", "on "+textfmt.VisibleLine(p.commentAt.Where()))
	if i := find(p.view.comments, p.commentAt); i >= 0 {
		p.commentAt = p.view.comments[i].DiffPlace
		p.field.SetValue(p.view.comments[i].Text)
		p.field.Placeholder = "leave it empty to delete it"
	}
}

func (p *Panel) editComment(msg tea.Msg) tea.Cmd {
	switch widget.Action(p.host.Keys(), msg) {
	case widget.Accept:
		if p.require(rpc.Reviewer) { // or else the text stays in the field until it can be stored
			return p.saveComment()
		}
	case widget.Cancel:
		p.field = nil
	default:
		p.field.Update(msg)
	}
	return nil
}

// saveComment closes the field, and has the server store what it held.
func (p *Panel) saveComment() tea.Cmd {
	written := api.Comment{DiffPlace: p.commentAt, Text: strings.TrimSpace(p.field.Value())}
	p.view.comments = api.WithComment(p.view.comments, written)
	p.field = nil
	p.view.layOut()
	review := api.Review{Agent: p.agent.ID, Comments: []api.Comment{written}}
	return client.Queue(p.host.Server(), api.SaveComments, review, func(_ rpc.None, err error) tea.Cmd {
		if err != nil {
			p.err = fmt.Errorf("the comment on %s is only in this panel, so send it or enter it again before you close that: %w", written.Where(), err)
			p.host.Notify("A comment was not stored: " + err.Error())
		}
		return nil
	})
}

// OnClose implements panel.CloseListener. It keeps a comment that was half written.
func (p *Panel) OnClose() tea.Cmd {
	p.closed = true
	p.closeDialog()
	if p.landing.panel == p {
		p.landing.panel = nil
	}
	if p.field == nil || strings.TrimSpace(p.field.Value()) == "" {
		return nil
	}
	return p.saveComment()
}

func (p *Panel) send() tea.Cmd {
	review := api.Review{Agent: p.agent.ID, Comments: slices.Clone(p.view.comments)}
	if len(review.Comments) == 0 {
		p.host.Notify("There is no comment to send; " + p.host.Keys().Key(addComment) + " writes one.")
		return nil
	}
	return request(p, "Sending…", api.SendReview, review, func(delivery api.Delivery) tea.Cmd {
		p.view.comments = slices.DeleteFunc(p.view.comments, func(c api.Comment) bool { return slices.Contains(review.Comments, c) })
		p.view.layOut()
		count := textfmt.Count(len(review.Comments), "comment")
		if delivery.Delivered {
			p.host.Notify("Sent " + count + " to " + p.agent.Name + ".")
		} else {
			p.host.Notify("Queued " + count + ": " + delivery.Waiting + ".")
		}
		p.view.diff.CommentsSent = time.Now()
		if p.query.SinceComments {
			return p.reload()
		}
		return nil
	})
}
