package server

import (
	"context"
	"errors"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/internal/rpc"
)

func (s *session) listComments(_ context.Context, name string) ([]api.Comment, error) {
	if s.underAgent() {
		return nil, errors.New("an agent may not read comments that have not been sent")
	}
	return withAgent(s, name, func(a *agent.Agent) ([]api.Comment, error) { return s.team.Comments(a.Info()) })
}

func (s *session) saveComments(_ context.Context, review api.Review) (rpc.None, error) {
	return s.onAgent(review.Agent, func(a *agent.Agent) error { return s.team.SaveComments(a.Info(), review.Comments) })
}

func (s *session) sendReview(ctx context.Context, review api.Review) (api.Delivery, error) {
	return withAgent(s, review.Agent, func(a *agent.Agent) (api.Delivery, error) {
		message, err := s.team.SendReview(s.author(), a.Info(), review.Comments)
		if err != nil {
			return api.Delivery{}, err
		}
		return a.AwaitDelivery(ctx, message.Receipts[0].MessageID), nil
	})
}
