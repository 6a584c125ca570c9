package team

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/store"
)

func (t *Team) chat(projectID string) store.Stream[chatEntry] {
	return store.Stream[chatEntry](t.state(projectID, "chat.jsonl"))
}

func (t *Team) log(projectID string, entry chatEntry) {
	if err := t.chat(projectID).Append(entry); err != nil {
		slog.Error("write to the chat", "err", err)
	}
	t.announce()
}

// repeatWithin is how many of the latest chat lines a repeated letter is looked for in.
const repeatWithin = 200

// FindMessage finds one that has been logged under its sender's own ID for it, as by a
// server that was killed before it could say so.
func (t *Team) FindMessage(projectID, letterID string) (api.ChatMessage, bool) {
	if letterID == "" {
		return api.ChatMessage{}, false
	}
	looked := 0
	for entry, err := range t.chat(projectID).Backward(nil) {
		if entry.LetterID == letterID {
			return entry.message(), true
		}
		looked++
		if err != nil || looked == repeatWithin {
			break
		}
	}
	return api.ChatMessage{}, false
}

// LogMessage puts a message that has been posted in chat and activity.
func (t *Team) LogMessage(projectID string, from Author, letterID string, m api.ChatMessage) {
	entry := chatEntryOf(m)
	entry.SenderID = from.AgentID
	entry.LetterID = letterID
	t.log(projectID, entry)
	t.Record(projectID, api.ActivityMessage, cmp.Or(from.agent(), m.To), fmt.Sprintf("%s → %s: %s", from.Name, cmp.Or(m.To, "everyone"), m.Text))
}

// Note puts a labelled line of Conduit's own in chat and activity. No agent gets it.
func (t *Team) Note(projectID, from, label, agent, text string) {
	t.log(projectID, chatEntry{Time: time.Now(), From: from, To: agent, Label: label, Text: text})
	t.Record(projectID, api.ActivitySupervisor, agent, label+": "+text)
}

// LogReply puts an agent's reply to a message in the chat. No agent gets it.
func (t *Team) LogReply(projectID, from, to, text string) {
	t.log(projectID, chatEntry{Time: time.Now(), From: from, To: to, Label: api.ReplyLabel, Text: text})
}

// Delivered notes that a message has arrived, so that whoever shows the chat looks again.
func (t *Team) Delivered() { t.announce() }

// Dropped notes that a queued message will never arrive. It does not wait for the disk.
func (t *Team) Dropped(projectID, messageID string) {
	t.recording.Lock()
	defer t.recording.Unlock()
	t.writeLater(func() { t.log(projectID, chatEntry{Dropped: messageID}) })
}

// Chat returns a project's latest messages, oldest first. A zero limit is all. Their
// receipts say which have failed, and not yet which still wait.
func (t *Team) Chat(projectID string, limit int) ([]api.ChatMessage, error) {
	t.awaitPending()
	messages := []api.ChatMessage{}
	dropped := map[string]bool{}
	for entry, err := range t.chat(projectID).Backward(nil) {
		if err != nil {
			return nil, err
		}
		if entry.Dropped != "" {
			dropped[entry.Dropped] = true
			continue
		}
		message := entry.message()
		for i, r := range message.Receipts {
			if dropped[r.MessageID] {
				message.Receipts[i].Failed = "the agent was gone before it could be delivered"
			}
		}
		messages = append(messages, message)
		if len(messages) == limit {
			break
		}
	}
	slices.Reverse(messages)
	return messages, nil
}
