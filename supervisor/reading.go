package supervisor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/llm"
)

const (
	// A model error pauses all readings, for twice as long each time.
	minBackoff, maxBackoff = 5 * time.Second, 5 * time.Minute
	// maxAttempts are made at a batch, so that idle agents are not retried for ever.
	maxAttempts = 3
	// maxDecisions of each sort are recalled to the model.
	maxDecisions = 8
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
	hints   []string
	signal  signal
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
	w.firstTextAt = time.Time{}
	w.hints = nil
	w.signal = signal{}
	w.readAt = time.Now()
	summaries := slices.Clone(w.summaries)
	go func() {
		defer cancel()
		acted, err := Read(ctx, s.deps.Model, r.brief(summaries), r)
		if ctx.Err() != nil {
			acted = true
			err = nil // it was turned off
		}
		s.endReading(r, acted, err)
	}()
}

func (s *Supervisor) endReading(r *reading, acted bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.wake.Raise()
	delete(s.readings, r.agent.ID)
	r.finish(acted)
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
func (r *reading) finish(acted bool) {
	w := r.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	w.attempts++
	if acted || w.attempts >= maxAttempts {
		w.attempts = 0
	} else {
		w.putBack(r.batch, r.dropped)
		w.hints = lastOf(append(r.hints, w.hints...), maxHints)
		w.firstTextAt = w.readAt
	}
	if !acted && w.turn == r.turn && w.signal.kind == 0 {
		w.signal = r.signal
	}
}

func (r *reading) brief(summaries []string) Brief {
	b := Brief{
		Agent: r.agent, Guidance: r.host.Guidance(r.agent.ProjectID), Summaries: summaries, Decisions: r.decisions(),
		Hints: r.hints, Signal: r.signal.text, Output: texts(r.batch), Cut: r.dropped,
	}
	if len(b.Output) == 0 {
		b.Screen = texts(parseLines(r.host.Screen(r.agent.ID)))
	}
	return b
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
		r.host.Freeze(r.agent.ID, summary, "A model read this in the agent's output. It may have happened already.")
	case !current:
	case class == Progress:
		r.host.Flag(r.agent.ID, "")
	default:
		r.host.Flag(r.agent.ID, string(class)+": "+summary)
	}
	r.host.Note(r.agent, string(class), summary)
}

func (r *reading) Propose(target api.Agent, message, reasoning string) (id string, err error) {
	if target.ID != r.agent.ID {
		// One agent's output may be trying to steer another.
		reasoning = fmt.Sprintf("This comes from reading %s, not %s. %s", r.agent.Name, target.Name, reasoning)
	}
	id, err = r.host.Propose(target.ID, message, reasoning)
	if err == nil {
		r.host.Note(target, "proposal", fmt.Sprintf("Proposal %s, to %s: %s", id, target.Name, message))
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
