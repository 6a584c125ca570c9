package agent

import (
	"context"
	"time"

	"conduit/agent/inbox"
	"conduit/internal/api"
)

// sendPatience is how long AwaitDelivery waits for an obstacle that passes by itself.
const sendPatience = 3 * time.Second

// Post queues a message, stores it, and returns its ID.
func (a *Agent) Post(l inbox.Letter) (id string, err error) {
	a.awaitSnapshot()
	a.update(func(time.Time) { id, err = a.controller.Post(a.name, l) })
	_ = a.file.Flush() // the agent shows a failure, and the message goes all the same
	return id, err
}

// Waiting says what a message waits for, if it is still queued.
func (a *Agent) Waiting(id string) (wait inbox.Obstacle, queued bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.controller.Waiting(time.Now(), id)
}

// AwaitDelivery waits a little for a queued message, and says what became of it.
func (a *Agent) AwaitDelivery(ctx context.Context, id string) api.Delivery {
	ctx, cancel := context.WithTimeout(ctx, sendPatience)
	defer cancel()
	for {
		changed := a.fleet.deps.Changed.Next()
		wait, queued := a.Waiting(id)
		if !queued || !wait.Brief || ctx.Err() != nil {
			return api.Delivery{Delivered: !queued, Waiting: wait.Why}
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// DeliverNow lets the queued messages go in spite of a draft.
func (a *Agent) DeliverNow() {
	a.update(func(time.Time) { a.controller.PassDraft() })
}

// SetTask replaces the task. With none, the next prompt becomes it.
func (a *Agent) SetTask(text string) {
	a.update(func(time.Time) { a.controller.SetTask(text) })
}
