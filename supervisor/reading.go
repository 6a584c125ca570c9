package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/internal/llm"
)

const (
	// A model error pauses all readings, for twice as long each time.
	minBackoff, maxBackoff = 5 * time.Second, 5 * time.Minute
	// maxAttempts are made at a batch, so that idle agents are not retried for ever.
	maxAttempts = 3
	// maxDecisions of each sort are recalled to the model.
	maxDecisions = 8
	// Of an agent's latest maxTurns, up to maxUnread are shown whole, and the rest in a line each.
	maxTurns  = 15
	maxUnread = 4
)

// reading is one batch that the model is reading. It implements AgentTools for that
// request.
type reading struct {
	host    Host
	agent   api.Agent
	watch   *watch
	turn    int
	watchOf func(agentID string) *watch

	batch   []line
	dropped bool
	unread  unreadRecord
	// readThrough starts as the watch's, and moves on with the brief.
	readThrough int
	hints       []string
	signal      signal
}

// startReading starts to read an agent's batch, if there is room.
func (s *Supervisor) startReading(ctx context.Context, a api.Agent, w *watch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if busy := len(s.readings); !s.on() || s.readings[a.ID] != nil || busy >= maxReadings || busy > 0 && s.lastError != "" {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	s.readings[a.ID] = cancel

	w.mu.Lock()
	defer w.mu.Unlock()
	r := &reading{host: s.deps.Host, agent: a, watch: w, watchOf: s.watchOf, turn: w.turn, hints: w.hints, signal: w.signal}
	r.batch, r.dropped = w.take()
	r.unread = w.unread
	r.readThrough = w.readThrough
	w.firstTextAt = time.Time{}
	w.unread = unreadRecord{}
	w.hints = nil
	w.signal = signal{}
	w.readAt = time.Now()
	summaries := slices.Clone(w.summaries)
	go func() {
		defer cancel()
		outcome, err := r.read(ctx, s.deps.Model, summaries)
		if ctx.Err() != nil {
			outcome.Acted = true
			err = nil // it was turned off
		}
		s.endReading(r, outcome, err)
	}()
}

func (r *reading) read(ctx context.Context, model Model, summaries []string) (Outcome, error) {
	b := Brief{Agent: r.agent, Guidance: r.host.Guidance(r.agent.ProjectID), Summaries: summaries, Decisions: r.decisions(), Signal: r.signal.text}
	if r.agent.Guard != api.GuardHook {
		r.addScreen(ctx, &b)
	} else if err := r.addTurns(ctx, &b); err != nil {
		// It is no fault of the model's, so other agents' readings go on.
		slog.Warn("read an agent's turns", "agent", r.agent.Name, "err", err)
		return Outcome{Acted: true}, nil
	}
	return Read(ctx, model, b, r)
}

func (s *Supervisor) endReading(r *reading, outcome Outcome, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.wake.Raise()
	delete(s.readings, r.agent.ID)
	r.finish(outcome)
	switch {
	case err != nil:
		if !s.retryAt.After(time.Now()) { // readings that fail together count once
			s.backoff = min(max(2*s.backoff, minBackoff), maxBackoff)
		}
		if retry, ok := errors.AsType[*llm.RetryError](err); ok {
			s.backoff = min(max(s.backoff, time.Until(retry.At)), maxBackoff)
		}
		s.lastError = err.Error()
		s.retryAt = time.Now().Add(s.backoff)
	case s.lastError != "":
		s.lastError = ""
		s.backoff = 0
		s.retryAt = time.Time{}
	default:
		return
	}
	s.deps.Changed.Raise()
}

// finish returns the batch to the watch if the model did not act on it, up to maxAttempts
// times.
func (r *reading) finish(outcome Outcome) {
	w := r.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	w.allowance.spend(time.Now(), outcome.Calls)
	w.attempts++
	if outcome.Acted || w.attempts >= maxAttempts {
		w.attempts = 0
		w.readThrough = r.readThrough
	} else {
		w.unread.calledAt = cmp.Or(r.unread.calledAt, w.unread.calledAt)
		w.unread.endedAt = cmp.Or(r.unread.endedAt, w.unread.endedAt)
		w.putBack(r.batch, r.dropped)
		w.hints = lastOf(append(r.hints, w.hints...), maxHints)
		w.firstTextAt = w.readAt
	}
	if !outcome.Acted && w.turn == r.turn && w.signal.kind == 0 {
		w.signal = r.signal
	}
}

func (r *reading) addScreen(ctx context.Context, b *Brief) {
	b.Hints = r.hints
	b.Output = r.host.Mask(ctx, r.agent, texts(r.batch))
	b.Cut = r.dropped
	if len(b.Output) == 0 {
		b.Screen = r.host.Mask(ctx, r.agent, texts(parseLines(r.host.Screen(r.agent.ID))))
	}
}

// addTurns shows the latest turn whole, even if it has been read.
func (r *reading) addTurns(ctx context.Context, b *Brief) error {
	turns, err := r.ReadTurns(ctx, 0, maxTurns)
	if err != nil || len(turns) == 0 {
		return err
	}
	first := len(turns) - 1
	for first > 0 && len(turns)-first < maxUnread && turns[first-1].Number > r.readThrough {
		first--
	}
	b.Earlier = turns[:first]
	b.Turns = turns[first:]
	last := turns[len(turns)-1]
	r.readThrough = last.Number
	if !last.Ended {
		r.readThrough--
	}
	return nil
}

func (r *reading) ReadTurns(ctx context.Context, first, count int) ([]evidence.Turn, error) {
	return r.host.ReadTurns(ctx, r.agent, first, count)
}

func (r *reading) ReadFile(ctx context.Context, path string) (string, error) {
	return r.host.ReadFile(ctx, r.agent, path)
}

// decisions are the person's latest on the agent's gates, and on the Supervisor's
// proposals in its project.
func (r *reading) decisions() []api.AuditEntry {
	entries, _ := r.host.Audit() // the text is worth reading without them
	var gates, proposals []api.AuditEntry
	for _, e := range entries {
		switch {
		case e.Project != r.agent.Project || e.Outcome == api.Withdrawn:
		case e.Source == api.SourceProposal && strings.HasPrefix(e.Rule, "supervisor."):
			proposals = append(proposals, e)
		case e.Source != api.SourceProposal && e.Source != api.SourcePrompt && e.Agent == r.agent.Name && time.Since(e.Time) < time.Hour:
			gates = append(gates, e) // not prompts, whose answer may be a password
		}
	}
	return slices.Concat(lastOf(gates, maxDecisions), lastOf(proposals, maxDecisions))
}

// Report acts at once, since the model may take long over what it does next.
func (r *reading) Report(class Class, summary string) {
	if class == Noise {
		return
	}
	w := r.watch
	w.mu.Lock()
	w.summaries = lastOf(append(w.summaries, string(class)+": "+summary), maxSummaries)
	current := w.turn == r.turn
	w.flagged = 0
	w.mu.Unlock()

	switch {
	case class == Risky:
		r.host.Freeze(r.agent.ID, summary, "A model read this in what the agent did. It may have happened already.")
	case !current:
	case class == Progress:
		r.host.SetNeed(r.agent.ID, "")
	default:
		r.host.SetNeed(r.agent.ID, string(class)+": "+summary)
	}
	r.host.Note(r.agent, string(class), summary)
}

func (r *reading) Propose(target api.Agent, p Proposal) (id string, err error) {
	if target.ID != r.agent.ID {
		// One agent's output may be trying to steer another.
		p.Reasoning = fmt.Sprintf("This comes from reading %s, not %s. %s", r.agent.Name, target.Name, p.Reasoning)
	}
	what := "to " + target.Name
	if p.RewindFrom != 0 {
		what = fmt.Sprintf("to rewind %s to before turn %d", target.Name, p.RewindFrom)
	}
	id, err = r.host.Propose(target.ID, p)
	if err == nil {
		r.host.Note(target, "proposal", fmt.Sprintf("Proposal %s, %s: %s", id, what, p.Message))
	}
	return id, err
}

func (r *reading) Agents() []api.Agent {
	return slices.DeleteFunc(r.host.Agents(), func(a api.Agent) bool {
		return a.ProjectID != r.agent.ProjectID || a.Guard == api.GuardNone
	})
}

func (r *reading) Summaries(agentID string) []string {
	w := r.watchOf(agentID)
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.summaries)
}

func (r *reading) ReadWiki(page string) (string, error) {
	return r.host.ReadWiki(r.agent.ProjectID, page)
}

func (r *reading) ReadShared(path string) (string, error) {
	return r.host.ReadShared(r.agent.ProjectID, path)
}
