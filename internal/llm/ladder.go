package llm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	firstRest   = 2 * time.Second
	longestRest = 5 * time.Minute
	// longestWait bounds a provider's own Retry-After.
	longestWait = time.Hour
)

// rung is one model of one provider.
type rung struct {
	provider
	model string
}

func (r rung) id() string { return r.provider.id() + r.model }

func (r rung) String() string { return r.Kind + " " + r.model }

func (s settings) rungs() (all []rung) {
	for _, p := range s.providers {
		for _, model := range p.ladder {
			all = append(all, rung{p, model})
		}
	}
	return all
}

// rest is a rung's back-off, which doubles with each failure in a row.
type rest struct {
	length time.Duration
	until  time.Time
	cause  string
	busy   bool
}

func (c *Client) resting(r rung) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Now().Before(c.rests[r.id()].until)
}

func (c *Client) recovered(r rung) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.rests, r.id())
}

// backOff rests a rung that has failed, and shows why.
func (c *Client) backOff(r rung, f *fault) {
	cause := fmt.Sprintf("%s: %s", r, f.what)
	models := []string{r.model}
	if f.whole {
		models = r.ladder
	}
	c.mu.Lock()
	for _, model := range models {
		id := rung{r.provider, model}.id()
		now := time.Now()
		// Requests that were under way together fail together, and count as one.
		if old := c.rests[id]; !now.Before(old.until) {
			length := min(max(2*old.length, firstRest), longestRest)
			c.rests[id] = rest{length, now.Add(max(length, min(f.wait, longestWait))), cause, f.busy}
		}
	}
	c.mu.Unlock()
	c.meter.note(func(l *ledger) {
		l.Fault = cause
		l.FaultAt = time.Now()
	})
}

// soonestFree is how long the first of the rungs that are only busy still rests.
func (c *Client) soonestFree(rungs []rung) (wait time.Duration, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	wait = longestWait
	for _, r := range rungs {
		if rest := c.rests[r.id()]; rest.busy {
			wait = min(wait, time.Until(rest.until))
			found = true
		}
	}
	return wait, found
}

// exhausted says why the rungs rest, and when the first is free.
func (c *Client) exhausted(rungs []rung) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var causes []string
	at := time.Now().Add(longestWait)
	for _, r := range rungs {
		rest := c.rests[r.id()]
		if rest.until.Before(at) {
			at = rest.until
		}
		if rest.cause != "" && (causes == nil || causes[len(causes)-1] != rest.cause) {
			causes = append(causes, rest.cause)
		}
	}
	if now := time.Now(); at.Before(now) {
		at = now
	}
	return &RetryError{At: at, Cause: errors.New(strings.Join(causes, "; "))}
}

// ask makes one request. Its fault is short, and holds no secret.
func (c *Client) ask(ctx context.Context, s settings, r rung, q question) (reply turn, used tokens, f *fault) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	if err := r.Check(); err != nil {
		return reply, used, &fault{what: err.Error(), next: "mend it in Settings or in " + c.paths.ConfigFile(), whole: true}
	}
	q.model = r.model
	reply, used, err := c.dialect(r.provider).ask(ctx, q)
	if err == nil {
		reply.fromModel = true
		return reply, used, nil
	}
	f, explained := errors.AsType[*fault](err)
	if ctx.Err() != nil {
		f = &fault{what: fmt.Sprintf("timed out after %s", s.timeout), next: "check the network, or raise timeout under [models]"}
	} else if !explained {
		f = &fault{what: "the reply cannot be read: " + err.Error(), next: "check that base_url serves this kind of API"}
	}
	return turn{}, used, f.tidied(s.redactor(c.env))
}
