package llm

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"conduit/internal/api"
)

// probeWithin is the longest silence in a test, which a person is waiting for.
const probeWithin = time.Minute

// probe asks a model to call a tool, as the Supervisor and Luna need it to.
func (c *Client) probe(ctx context.Context, s settings, r candidate) (tokens, *failure) {
	ping := Tool{
		Name: "ping", Description: "Checks the connection.",
		Schema: json.RawMessage(`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`),
	}
	s.timeout = min(s.timeout, probeWithin)
	reply, used, f := c.ask(ctx, s, r, turnRequest{turns: []turn{{text: "Call the tool ping, with the word hello."}}, tools: []Tool{ping}, maxTokens: 1024})
	if f == nil && !slices.ContainsFunc(reply.calls, func(call toolCall) bool { return call.name == ping.Name }) {
		f = &failure{
			message: "it answered, but did not call the tool that it was asked to",
			remedy:  "the Supervisor and Luna need tools: choose a model that has them, and on your own server a chat template that shows them",
		}
	}
	return used, f
}

// Test asks every model at once to call a tool, whatever the back-off and
// the cap, since a person has asked. It counts on the meter as "test".
func (c *Client) Test(ctx context.Context) (api.ProviderTests, error) {
	s, err := c.load()
	report := api.ProviderTests{Before: c.Status()}
	for place, p := range s.providers {
		for _, model := range p.models {
			report.Tests = append(report.Tests, api.ProviderTest{Place: place, Provider: p.Kind, Destination: p.destination(), Model: model})
		}
	}
	if report.Tests == nil {
		return report, err
	}
	var wg sync.WaitGroup
	for i, r := range s.candidates() {
		wg.Go(func() {
			used, f := c.probe(ctx, s, r)
			if f == nil {
				c.clearBackoff(r)
			} else {
				report.Tests[i].Error = f.message
				report.Tests[i].Next = f.remedy
			}
			c.meter.tryUpdate(func(l *usageFile) {
				l.use("test").Calls++
				l.addTokens("test", used)
			})
		})
	}
	wg.Wait()
	if ctx.Err() != nil {
		return report, ctx.Err()
	}
	c.meter.tryUpdate(func(l *usageFile) {
		if i := slices.IndexFunc(report.Tests, func(t api.ProviderTest) bool { return t.Error == "" }); i >= 0 {
			l.Provider = report.Tests[i].Provider
			l.Model = report.Tests[i].Model
			l.Fault = ""
			l.FaultAt = time.Time{}
		}
		if first := report.Tests[0]; first.Error != "" {
			l.Fault = first.Provider + " " + first.Model + ": " + first.Error
			l.FaultAt = time.Now()
		}
	})
	return report, nil
}
