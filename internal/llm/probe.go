package llm

import (
	"context"
	"slices"
	"sync"
	"time"

	"conduit/internal/api"
)

// Test sends a few fixed words to every model at once, whatever the back-off and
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
			_, used, f := c.ask(ctx, s, r, turnRequest{turns: []turn{{text: "Reply with the word OK."}}, maxTokens: 64})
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
