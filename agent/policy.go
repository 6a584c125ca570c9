package agent

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"conduit/gate/policy"
	"conduit/internal/api"
)

const (
	// policyFresh is how old a policy may be on the path of output. A tool call is
	// always judged by the files as they are.
	policyFresh = 100 * time.Millisecond
	// policyWithin is how long output waits for a slow disk before it goes by the last policy.
	policyWithin = 50 * time.Millisecond
)

// policyCache is the policy where one agent works. It is safe for concurrent use.
type policyCache struct {
	policies *policy.Set
	project  func() api.Project
	dir      string

	loaded     atomic.Pointer[loadedPolicy]
	refreshing atomic.Bool
}

type loadedPolicy struct {
	policy *policy.Policy
	// problems say what is not in force.
	problems []string
}

// Current returns the policy as it was last read.
func (c *policyCache) Current() *policy.Policy { return c.loaded.Load().policy }

// Refresh reads the files.
func (c *policyCache) Refresh() *policy.Policy {
	project := c.project()
	next := loadedPolicy{policy: c.policies.For(project)}
	if last := c.loaded.Load(); last != nil && last.policy == next.policy {
		next.problems = last.problems
	} else {
		next.problems = slices.Concat(next.policy.Problems(), c.policies.IgnoredFiles(project, c.dir))
	}
	c.loaded.Store(&next)
	return next.policy
}

// RefreshIfStale is Refresh for a caller that cannot wait long.
func (c *policyCache) RefreshIfStale() {
	if c.policies.ConfirmedWithin(c.project().ID, c.Current(), policyFresh) { // by any agent of the project
		return
	}
	underWay := c.refreshing.Swap(true)
	if underWay {
		return
	}
	done := make(chan struct{})
	go func() {
		c.Refresh()
		c.refreshing.Store(false)
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(policyWithin):
	}
}

// Warning says what of the policy is not in force, or is empty.
func (c *policyCache) Warning() string {
	switch problems := c.loaded.Load().problems; len(problems) {
	case 0:
		return ""
	case 1:
		return problems[0]
	default:
		return fmt.Sprintf("%s (and %d more: see `conduit policy check`)", problems[0], len(problems)-1)
	}
}
