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
)

// messageHandlers send messages and chat to agents.
type messageHandlers struct {
	messages *message.Service
	fleet    *agent.Fleet
}

func (h messageHandlers) register(r *router) {
	route(r, api.SendMessage, toSpeak, h.send)
	route(r, api.PostChat, toSpeak, h.postChat)
	route(r, api.ListChat, toRead, h.listChat)
	route(r, api.ListTeammates, toRead, h.listTeammates)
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
