package server

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/server/message"
	"conduit/workspace/team"
)

// messageHandlers send messages, chat and reviews to agents.
type messageHandlers struct {
	messages *message.Service
	fleet    *agent.Fleet
	team     *team.Team
}

func (h messageHandlers) register(r *router) {
	route(r, api.SendMessage, toSpeak, h.send)
	route(r, api.PostChat, toSpeak, h.postChat)
	route(r, api.ListChat, toRead, h.listChat)
	route(r, api.ListTeammates, toRead, h.listTeammates)
	route(r, api.ListComments, toReadDrafts, h.listComments)
	route(r, api.SaveComments, toManage, h.saveComments)
	route(r, api.SendReview, toManage, h.sendReview)
}

// letterID keeps a caller's ID for a message apart from those of gates, which are numbers.
func letterID(given string) string {
	if given == "" {
		return ""
	}
	return fmt.Sprintf("m%.40s", given)
}

func (h messageHandlers) send(ctx context.Context, c *caller, m api.Message) (api.Delivery, error) {
	self := c.principal.pane
	underAgent := c.principal.underAgent()
	to, err := c.findAgent(m.Agent)
	if to == nil && underAgent && self != nil {
		err = h.messages.NoTeammate(self.Info(), m.Agent)
	}
	if err != nil {
		return api.Delivery{}, err
	}
	if to == self && underAgent {
		return api.Delivery{}, errors.New("that is your own name")
	}
	sent, err := h.messages.Send(to.Info(), message.Letter{ID: letterID(m.ID), From: c.author(), Text: m.Text, Assigns: !underAgent})
	if err != nil {
		return api.Delivery{}, err
	}
	return to.AwaitDelivery(ctx, sent.Receipts[0].MessageID), nil
}

func (h messageHandlers) postChat(ctx context.Context, c *caller, post api.ChatPost) (api.ChatMessage, error) {
	sent, err := withProject(c, post.Project, func(id string) (api.ChatMessage, error) {
		return h.messages.Say(id, message.Letter{ID: letterID(post.ID), From: c.author(), Text: post.Text})
	})
	var arriving sync.WaitGroup
	for i, receipt := range sent.Receipts {
		if to := h.fleet.ByID(receipt.AgentID); to != nil && receipt.Failed == "" {
			arriving.Go(func() { sent.Receipts[i].Delivery = to.AwaitDelivery(ctx, receipt.MessageID) })
		}
	}
	arriving.Wait()
	return sent, err
}

func (h messageHandlers) listChat(_ context.Context, c *caller, q api.ChatQuery) ([]api.ChatMessage, error) {
	return withProject(c, q.Project, func(id string) ([]api.ChatMessage, error) { return h.messages.Chat(id, q.Limit) })
}

func (h messageHandlers) listTeammates(_ context.Context, c *caller, _ rpc.None) ([]api.Agent, error) {
	return withProject(c, "", func(id string) ([]api.Agent, error) { return h.messages.Teammates(id, c.author().AgentID), nil })
}

func (h messageHandlers) listComments(_ context.Context, c *caller, name string) ([]api.Comment, error) {
	return withAgent(c, name, func(a *agent.Agent) ([]api.Comment, error) { return h.team.Comments(a.Info()) })
}

func (h messageHandlers) saveComments(_ context.Context, c *caller, review api.Review) (rpc.None, error) {
	return onAgent(c, review.Agent, func(a *agent.Agent) error { return h.team.SaveComments(a.Info(), review.Comments) })
}

func (h messageHandlers) sendReview(ctx context.Context, c *caller, review api.Review) (api.Delivery, error) {
	return withAgent(c, review.Agent, func(a *agent.Agent) (api.Delivery, error) {
		sent, err := h.messages.SendReview(c.author(), a.Info(), review.Comments)
		if err != nil {
			return api.Delivery{}, err
		}
		return a.AwaitDelivery(ctx, sent.Receipts[0].MessageID), nil
	})
}
