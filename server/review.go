package server

import (
	"context"
	"errors"

	"conduit/agent"
	"conduit/wire"
)

func (s *session) listComments(_ context.Context, name string) ([]wire.Comment, error) {
	if s.underAgent() {
		return nil, errors.New("an agent may not read comments that have not been sent")
	}
	return withAgent(s, name, func(a *agent.Agent) ([]wire.Comment, error) { return s.team.Comments(a.Info()) })
}

func (s *session) saveComments(_ context.Context, review wire.Review) (wire.None, error) {
	return s.onAgent(review.Agent, func(a *agent.Agent) error { return s.team.SaveComments(a.Info(), review.Comments) })
}

func (s *session) sendReview(ctx context.Context, review wire.Review) (wire.Delivery, error) {
	return withAgent(s, review.Agent, func(a *agent.Agent) (wire.Delivery, error) {
		message, err := s.team.SendReview(s.author(), a.Info(), review.Comments)
		if err != nil {
			return wire.Delivery{}, err
		}
		return a.AwaitDelivery(ctx, message.Receipts[0].MessageID), nil
	})
}
