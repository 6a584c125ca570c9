package notify

import (
	"maps"
	"slices"
	"time"
)

// Key notes that the person has pressed a key, with this agent in focus if any.
func (n *Notifier) Key(agentID string) {
	n.presence.Lock()
	defer n.presence.Unlock()
	n.lastKey = time.Now()
	n.looked[agentID] = n.lastKey
}

// Look notes that the person has turned to an agent, and so has seen its news.
func (n *Notifier) Look(agentID string) {
	n.presence.Lock()
	defer n.presence.Unlock()
	n.looked[agentID] = time.Now()
}

func (n *Notifier) gaze(agentID string) (bool, time.Time) {
	focused := n.Focused(agentID)
	n.presence.Lock()
	defer n.presence.Unlock()
	return focused, n.looked[agentID]
}

func (n *Notifier) due() time.Time {
	oldest := slices.MinFunc(slices.Collect(maps.Values(n.untold)), time.Time.Compare)
	n.presence.Lock()
	defer n.presence.Unlock()
	if n.lastKey.After(oldest) {
		oldest = n.lastKey
	}
	return oldest.Add(max(n.settings.After.Duration, gather))
}
