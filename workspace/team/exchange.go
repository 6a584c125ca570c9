package team

import (
	"fmt"
	"slices"
	"time"

	"conduit/internal/api"
)

const (
	// MaxExchange is how many messages two agents may pass before the person must speak.
	MaxExchange = 20
	// After exchangeGap without a message, two agents have begun a new exchange.
	exchangeGap = 30 * time.Minute

	pausedLabel = "paused"
	// FromUser is the unnamed owner's name in chat, activity and the wiki.
	FromUser = "user"
)

// CheckExchange refuses an agent's message to one that it has been talking with for
// too long. The first refusal also returns news for the person. The count is read from
// the chat, so it outlives the server.
func (t *Team) CheckExchange(projectID string, from Author, to api.Agent) (news string, err error) {
	if from.AgentID == "" {
		return "", nil
	}
	reaches := func(entry chatEntry, agentID string) bool {
		return slices.ContainsFunc(entry.Receipts, func(r receiptRecord) bool { return r.AgentID == agentID && r.Failed == "" })
	}
	pair := min(from.Name, to.Name) + ", " + max(from.Name, to.Name)
	count := 0
	told := false
	next := time.Now()
	for entry, err := range t.chat(projectID).Backward(nil) {
		if err != nil {
			return "", err
		}
		person := entry.SenderID == "" && (reaches(entry, from.AgentID) || reaches(entry, to.ID))
		if person || count == MaxExchange || entry.Dropped == "" && next.Sub(entry.Time) > exchangeGap {
			break
		}
		told = told || entry.Label == pausedLabel && entry.To == pair
		if entry.SenderID == from.AgentID && reaches(entry, to.ID) || entry.SenderID == to.ID && reaches(entry, from.AgentID) {
			count++
			next = entry.Time
		}
	}
	if count < MaxExchange {
		return "", nil
	}
	if !told {
		news = fmt.Sprintf("%s and %s have passed %d messages without you. They are paused until you send either one a message.", from.Name, to.Name, MaxExchange)
		t.log(projectID, chatEntry{Time: time.Now(), From: "conduit", To: pair, Label: pausedLabel, Text: news})
		t.Record(projectID, api.ActivityWarning, from.Name, news)
	}
	return news, fmt.Errorf("messages between you and %s are paused after %d in a row, and the user has been told; stop, and wait for the user", to.Name, MaxExchange)
}
