package notify

import (
	"maps"
	"slices"
	"time"

	"conduit/internal/timeutil"
)

// KeyPressed notes that the person has pressed a key, with this agent in focus if any.
func (n *Notifier) KeyPressed(agentID string) {
	n.presenceMu.Lock()
	defer n.presenceMu.Unlock()
	n.lastKey = time.Now()
	n.lastViewed[agentID] = n.lastKey
}

// PaneViewed notes that the person has switched to an agent's pane, and so has seen its state.
func (n *Notifier) PaneViewed(agentID string) {
	n.presenceMu.Lock()
	defer n.presenceMu.Unlock()
	n.lastViewed[agentID] = time.Now()
}

// focusOf returns whether an agent's pane is in focus, and when the person last saw it.
func (n *Notifier) focusOf(agentID string) (bool, time.Time) {
	focused := n.Focused(agentID)
	n.presenceMu.Lock()
	defer n.presenceMu.Unlock()
	return focused, n.lastViewed[agentID]
}

// due returns when to notify: the configured delay after the oldest pending item
// arrived or the last key was pressed, whichever is later.
func (n *Notifier) due() time.Time {
	oldest := slices.MinFunc(slices.Collect(maps.Values(n.pending)), time.Time.Compare)
	n.presenceMu.Lock()
	defer n.presenceMu.Unlock()
	return timeutil.Later(oldest, n.lastKey).Add(max(n.settings.After.Duration, minDelay))
}
