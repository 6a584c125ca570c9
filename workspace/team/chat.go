package team

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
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

// Teammates returns the agents of a project that can be sent a message, less one.
func (t *Team) Teammates(projectID, exceptID string) []api.Agent {
	return slices.DeleteFunc(t.roster.Members(projectID), func(a api.Agent) bool {
		return a.ID == exceptID || a.State == api.Exited || a.Guard == api.GuardNone
	})
}

// Letter is a message to be sent.
type Letter struct {
	// ID, if set, makes sending it again harmless.
	ID   string
	From Author
	Text string
	// Assigns means that it may be the task of the agent that gets it.
	Assigns bool
}

// Say sends a letter to the teammates that it starts by naming with @, or else to all.
func (t *Team) Say(projectID string, l Letter) (api.ChatMessage, error) {
	from, text := l.From, l.Text
	teammates := t.Teammates(projectID, from.AgentID)
	var named []api.Agent
	for text = strings.TrimSpace(text); strings.HasPrefix(text, "@"); {
		word := strings.Fields(text)[0]
		name := strings.TrimRight(word[1:], ",:")
		i := slices.IndexFunc(teammates, func(a api.Agent) bool { return name == a.Name || name == a.Project+"/"+a.Name })
		if i < 0 {
			return api.ChatMessage{}, fmt.Errorf("no running agent here is named @%s; the names are: %s", name, cmp.Or(names(teammates, "@"), "none"))
		}
		if !slices.ContainsFunc(named, func(a api.Agent) bool { return a.ID == teammates[i].ID }) {
			named = append(named, teammates[i])
		}
		text = strings.TrimSpace(text[len(word):])
	}
	l.Text = text
	if named == nil {
		return t.send(projectID, l, teammates, "")
	}
	return t.send(projectID, l, named, names(named, ""))
}

// NoTeammate is the error for a name that an agent's project does not have.
func (t *Team) NoTeammate(projectID, askerID, name string) error {
	return fmt.Errorf("no agent is named %q in this project; the teammates are: %s", name, cmp.Or(names(t.Teammates(projectID, askerID), ""), "none"))
}

// Tell sends a letter, whatever it starts with, to one agent.
func (t *Team) Tell(to api.Agent, l Letter) (api.ChatMessage, error) {
	return t.send(to.ProjectID, l, []api.Agent{to}, to.Name)
}

func names(agents []api.Agent, prefix string) string {
	var names []string
	for _, a := range agents {
		names = append(names, prefix+a.Name)
	}
	return strings.Join(names, ", ")
}

// repeatWithin is how many of the latest chat lines a repeated letter is looked for in.
const repeatWithin = 200

// sent finds a letter that an earlier server has sent, and could not say so.
func (t *Team) sent(projectID, letterID string) (api.ChatMessage, bool) {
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

func (t *Team) send(projectID string, l Letter, agents []api.Agent, to string) (api.ChatMessage, error) {
	from, text := l.From, l.Text
	if err := api.CheckText(text); err != nil {
		return api.ChatMessage{}, err
	}
	t.posting.Lock()
	defer t.posting.Unlock()
	if message, found := t.sent(projectID, l.ID); found {
		return message, nil
	}
	message := api.ChatMessage{Time: time.Now(), From: from.Name, To: to, Text: text}
	var refusals []error
	for _, a := range agents {
		receipt := api.Receipt{Agent: a.Name, AgentID: a.ID}
		err := t.checkExchange(projectID, from, a)
		if err == nil {
			receipt.MessageID, err = t.roster.Post(a.ID, l)
		}
		if err != nil {
			receipt.Failed, refusals = err.Error(), append(refusals, err)
		}
		message.Receipts = append(message.Receipts, receipt)
	}
	if len(agents) > 0 && len(refusals) == len(agents) {
		return api.ChatMessage{}, errors.Join(refusals...)
	}
	entry := chatEntryOf(message)
	entry.SenderID = from.AgentID
	entry.LetterID = l.ID
	t.log(projectID, entry)
	t.Record(projectID, api.ActivityMessage, cmp.Or(from.agent(), to), fmt.Sprintf("%s → %s: %s", from.Name, cmp.Or(to, "everyone"), text))
	return message, nil
}

// Note puts a labelled line of Conduit's own in chat and activity. No agent gets it.
func (t *Team) Note(projectID, from, label, agent, text string) {
	t.log(projectID, chatEntry{Time: time.Now(), From: from, To: agent, Label: label, Text: text})
	t.Record(projectID, api.ActivitySupervisor, agent, label+": "+text)
}

// Delivered notes that a message has arrived, so that whoever shows the chat looks again.
func (t *Team) Delivered() { t.announce() }

// Dropped notes that a queued message will never arrive.
func (t *Team) Dropped(projectID, messageID string) { t.log(projectID, chatEntry{Dropped: messageID}) }

// Chat returns a project's latest messages, oldest first. A zero limit is all.
func (t *Team) Chat(projectID string, limit int) ([]api.ChatMessage, error) {
	messages, dropped := []api.ChatMessage{}, map[string]bool{}
	for entry, err := range t.chat(projectID).Backward(nil) {
		if err != nil {
			return nil, err
		}
		if entry.Dropped != "" {
			dropped[entry.Dropped] = true
			continue
		}
		message := entry.message()
		for i := range message.Receipts {
			switch r := &message.Receipts[i]; {
			case dropped[r.MessageID]:
				r.Failed = "the agent was gone before it could be delivered"
			case r.Failed == "":
				why, queued := t.roster.Waiting(r.AgentID, r.MessageID)
				r.Delivery = api.Delivery{Delivered: !queued, Waiting: why}
			}
		}
		if messages = append(messages, message); len(messages) == limit {
			break
		}
	}
	slices.Reverse(messages)
	return messages, nil
}
