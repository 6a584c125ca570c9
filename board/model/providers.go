package model

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/llm"
)

const (
	system = "You are one step of a workflow tool. Do what the prompt asks, and reply with the JSON that it describes and nothing else."
	// maxTokens leaves room for all the cards of a long skill in one reply.
	maxTokens = 16000
	// A brief provider failure is retried, so that it does not cost a whole compile.
	retries     = 2
	longestWait = time.Minute
)

// providers asks the providers in Conduit's settings, falling back from one model to the
// next.
type providers struct {
	client *llm.Client
	views  []api.ProviderView
}

func (p providers) String() string {
	var places []string
	for _, view := range p.views {
		places = append(places, fmt.Sprintf("%s: %s", view.Destination, strings.Join(view.EffectiveModels, ", ")))
	}
	return strings.Join(places, "; then ")
}

func (p providers) Identity() string { return p.String() }

func (p providers) Reply(ctx context.Context, q Question) (string, error) {
	request := llm.Request{Purpose: "board", System: system, Messages: []llm.Message{{Text: q.Prompt}}, MaxTokens: maxTokens}
	for left := retries; ; left-- {
		result, err := p.client.Run(ctx, request)
		retry, ok := errors.AsType[*llm.RetryError](err)
		_, unusable := errors.AsType[llm.UnusableError](err)
		if !ok || unusable || left == 0 || time.Until(retry.At) > longestWait {
			return result.Text, err
		}
		select {
		case <-time.After(time.Until(retry.At)):
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}
