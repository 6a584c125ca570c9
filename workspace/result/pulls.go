package result

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"conduit/internal/api"
	"conduit/workspace/github"
)

// An open pull request is asked about after firstPause, and then after pauses that double.
const (
	firstPause = 2 * time.Second
	// maxPauseInCI holds while its CI runs, and maxPause after that.
	maxPauseInCI = time.Minute
	maxPause     = 15 * time.Minute
)

// Pulls follows agents' pull requests while they are open. It is safe for concurrent use.
type Pulls struct {
	follower *Follower
	running  sync.WaitGroup

	mu    sync.Mutex
	polls map[string]*poll
}

type poll struct {
	env    api.Env
	cancel context.CancelFunc
}

// Opened shows an agent's pull request, and follows it with the environment of whoever opened it.
func (p *Pulls) Opened(a api.Agent, pull api.PullRequest, env api.Env) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.follower.deps.Table.update(a.ID, func(e *entry) { e.Pull = pullRecord(pull) })
	p.start(a, env)
}

// resume follows a pull request from before a restart. With hurry it asks again soon, since
// the agent may have pushed.
func (p *Pulls) resume(a api.Agent, hurry bool) {
	if p.follower.deps.Table.get(a.ID).Pull.State != api.PullOpen {
		return
	}
	env := p.follower.deps.EnvOf(a.ID)
	p.mu.Lock()
	defer p.mu.Unlock()
	switch last := p.polls[a.ID]; {
	case last != nil && hurry:
		p.start(a, last.env)
	case last == nil && env != nil:
		p.start(a, env)
	}
}

// start needs mu.
func (p *Pulls) start(a api.Agent, env api.Env) {
	if last := p.polls[a.ID]; last != nil {
		last.cancel()
	}
	ctx, cancel := context.WithCancel(context.Background())
	p.polls[a.ID] = &poll{env: env, cancel: cancel}
	p.running.Go(func() { p.follow(ctx, a, github.Client{Dir: a.Dir, Env: env}) })
}

func (p *Pulls) follow(ctx context.Context, a api.Agent, gh github.Client) {
	deps := p.follower.deps
	last := api.PullRequest(deps.Table.get(a.ID).Pull)
	for pause := firstPause; last.State == api.PullOpen; pause = min(2*pause, maxPause) {
		if last.CI == api.CheckRunning {
			pause = min(pause, maxPauseInCI)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		pull, head, err := gh.View(ctx, last.URL)
		if ctx.Err() != nil {
			return
		} else if err != nil {
			slog.Warn("ask about a pull request", "err", err)
			continue
		}
		deps.Table.update(a.ID, func(e *entry) {
			e.Pull = pullRecord(pull)
			e.PullHead = head
		})
		if pull.State != last.State || pull.CI != last.CI && pull.CI == api.CheckFailed {
			deps.Tell(a, fmt.Sprintf("%s: %s", a.Name, pull))
		}
		last = pull
	}
	p.follower.Refresh(a.ID)
}

// keepOnly stops following the pull requests of all other agents.
func (p *Pulls) keepOnly(isListed func(agentID string) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, poll := range p.polls {
		if !isListed(id) {
			poll.cancel()
			delete(p.polls, id)
		}
	}
}

func (p *Pulls) stop() {
	p.keepOnly(func(string) bool { return false })
	p.running.Wait()
}
