package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	defaultMinBackoff = 2 * time.Second
	maxBackoff        = 5 * time.Minute
	// maxRetryAfter bounds a provider's own Retry-After.
	maxRetryAfter = time.Hour
	// thinkingTokens is added to the bound on a reply of Claude's, which thinks inside that bound.
	thinkingTokens = 16000
)

// candidate is one model of one provider.
type candidate struct {
	provider
	model string
}

func (r candidate) id() string { return r.provider.id() + r.model }

func (r candidate) String() string { return r.Kind + " " + r.model }

func (s settings) candidates() (all []candidate) {
	for _, p := range s.providers {
		for _, model := range p.models {
			all = append(all, candidate{p, model})
		}
	}
	return all
}

// backoff is how long a candidate is skipped. It doubles with each failure in a row.
type backoff struct {
	length time.Duration
	until  time.Time
	cause  string
	busy   bool
	// unusable means that the model did answer.
	unusable bool
}

func (c *Client) inBackoff(r candidate) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Now().Before(c.backoffs[r.id()].until)
}

func (c *Client) clearBackoff(r candidate) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.backoffs, r.id())
}

// startBackoff puts a candidate that has failed in back-off, and records the cause for
// Status.
func (c *Client) startBackoff(r candidate, f *failure) {
	cause := fmt.Sprintf("%s: %s", r, f.message)
	models := []string{r.model}
	if f.providerWide {
		models = r.models
	}
	c.mu.Lock()
	for _, model := range models {
		id := candidate{r.provider, model}.id()
		now := time.Now()
		// Requests that were under way together fail together, and count as one.
		if old := c.backoffs[id]; !now.Before(old.until) {
			length := min(max(2*old.length, c.minBackoff), maxBackoff)
			c.backoffs[id] = backoff{length, now.Add(max(length, min(f.retryAfter, maxRetryAfter))), cause, f.busy, f.cause == causeUnusable}
		}
	}
	c.mu.Unlock()
	c.meter.tryUpdate(func(l *usageFile) {
		l.Fault = cause
		l.FaultAt = time.Now()
	})
}

// shortestBusyWait is the time until the first busy candidate leaves its back-off.
func (c *Client) shortestBusyWait(candidates []candidate) (wait time.Duration, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	wait = maxRetryAfter
	for _, r := range candidates {
		if state := c.backoffs[r.id()]; state.busy {
			wait = min(wait, time.Until(state.until))
			found = true
		}
	}
	return wait, found
}

// allFailedError says why each candidate is in back-off, and when the first can be tried
// again.
func (c *Client) allFailedError(candidates []candidate) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var causes []string
	at := time.Now().Add(maxRetryAfter)
	allUnusable := true
	for _, r := range candidates {
		state := c.backoffs[r.id()]
		allUnusable = allUnusable && state.unusable
		if state.until.Before(at) {
			at = state.until
		}
		if state.cause != "" && (causes == nil || causes[len(causes)-1] != state.cause) {
			causes = append(causes, state.cause)
		}
	}
	if now := time.Now(); at.Before(now) {
		at = now
	}
	text := strings.Join(causes, "; ")
	if allUnusable {
		return &RetryError{At: at, Cause: UnusableError(text)}
	}
	return &RetryError{At: at, Cause: errors.New(text)}
}

// ask makes one request. Its failure is short, and holds no secret.
func (c *Client) ask(ctx context.Context, s settings, r candidate, q turnRequest) (reply turn, used tokens, f *failure) {
	ctx, cancel := withSilenceLimit(ctx, s.timeout)
	defer cancel()
	if err := r.Check(); err != nil {
		return reply, used, &failure{message: err.Error(), remedy: "mend it in Settings or in " + c.paths.ConfigFile(), providerWide: true}
	}
	q.model = r.model
	if strings.Contains(r.model, "claude") {
		q.maxTokens += thinkingTokens
	}
	reply, used, err := c.clientFor(r.provider).ask(ctx, q)
	err = cmp.Or(err, CheckStop(reply.stopReason))
	if err == nil {
		reply.fromModel = true
		return reply, used, nil
	}
	f, explained := errors.AsType[*failure](cmp.Or(context.Cause(ctx), err))
	if !explained {
		f = &failure{message: "the reply cannot be read: " + err.Error(), remedy: "check that base_url serves this kind of API"}
	}
	return turn{}, used, f.sanitized(s.redactor(c.env))
}
