// Package message sends messages to agents. It posts each to the agents' own queues, and
// then logs it in the team's chat and activity.
//
// Sending the same letter again is harmless, and two agents that answer each other
// without end are paused.
package message

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"conduit/agent/inbox"
	"conduit/internal/api"
	"conduit/workspace/team"
)

// Agents is the fleet, by agents' IDs.
type Agents interface {
	List() []api.Agent
	// Post queues a message, and returns its ID.
	Post(agentID string, l inbox.Letter) (messageID string, err error)
	// Waiting says what a message waits for, if it is still queued.
	Waiting(agentID, messageID string) (why string, queued bool)
	// SetNeed marks an agent as needing the person.
	SetNeed(agentID, why string)
}

// Letter is a message to be sent.
type Letter struct {
	// ID, if set, is the sender's own name for it.
	ID   string
	From team.Author
	Text string
	// Assigns means that it may be the task of the agent that gets it.
	Assigns bool
}

// Service is safe for concurrent use.
type Service struct {
	agents Agents
	team   *team.Team
	// sending keeps the chat in the order of delivery, and the count of exchanges true.
	sending sync.Mutex
}

// New returns a service.
func New(agents Agents, t *team.Team) *Service { return &Service{agents: agents, team: t} }

// Teammates returns the agents of a project that can be sent a message, less one.
func (s *Service) Teammates(projectID, exceptID string) []api.Agent {
	return slices.DeleteFunc(s.agents.List(), func(a api.Agent) bool {
		return a.ProjectID != projectID || a.ID == exceptID || a.State == api.Exited || a.Guard == api.GuardNone
	})
}

// NoTeammate is the error for a name that an agent's project does not have.
func (s *Service) NoTeammate(asker api.Agent, name string) error {
	teammates := s.Teammates(asker.ProjectID, asker.ID)
	return fmt.Errorf("no agent is named %q in this project; the teammates are: %s", name, cmp.Or(names(teammates, ""), "none"))
}

// Send sends a letter, whatever it starts with, to one agent.
func (s *Service) Send(to api.Agent, l Letter) (api.ChatMessage, error) {
	return s.send(to.ProjectID, l, []api.Agent{to}, to.Name)
}

// Say sends a letter to the teammates that it starts by naming with @, or else to all.
func (s *Service) Say(projectID string, l Letter) (api.ChatMessage, error) {
	teammates := s.Teammates(projectID, l.From.AgentID)
	var named []api.Agent
	l.Text = strings.TrimSpace(l.Text)
	for strings.HasPrefix(l.Text, "@") {
		word := strings.Fields(l.Text)[0]
		name := strings.TrimRight(word[1:], ",:")
		i := slices.IndexFunc(teammates, func(a api.Agent) bool { return name == a.Name || name == a.Project+"/"+a.Name })
		if i < 0 {
			return api.ChatMessage{}, fmt.Errorf("no running agent here is named @%s; the names are: %s", name, cmp.Or(names(teammates, "@"), "none"))
		}
		if !slices.ContainsFunc(named, teammates[i].Equal) {
			named = append(named, teammates[i])
		}
		l.Text = strings.TrimSpace(l.Text[len(word):])
	}
	if named == nil {
		return s.send(projectID, l, teammates, "")
	}
	return s.send(projectID, l, named, names(named, ""))
}

// SendReview queues comments for an agent as one message, and only then stops storing them.
func (s *Service) SendReview(from team.Author, to api.Agent, comments []api.Comment) (api.ChatMessage, error) {
	if len(comments) == 0 {
		return api.ChatMessage{}, errors.New("there is no comment to send")
	}
	message, err := s.Send(to, Letter{From: from, Text: team.ReviewText(comments)})
	if err == nil {
		s.team.ForgetComments(to, comments)
	}
	return message, err
}

func (s *Service) send(projectID string, l Letter, agents []api.Agent, to string) (api.ChatMessage, error) {
	if err := api.CheckText(l.Text); err != nil {
		return api.ChatMessage{}, err
	}
	s.sending.Lock()
	defer s.sending.Unlock()
	if message, found := s.team.FindMessage(projectID, l.ID); found {
		return message, nil
	}
	message := api.ChatMessage{Time: time.Now(), From: l.From.Name, To: to, Text: l.Text}
	var refusals []error
	for _, a := range agents {
		messageID, err := s.post(a, l)
		receipt := api.Receipt{Agent: a.Name, AgentID: a.ID, MessageID: messageID}
		if err != nil {
			receipt.Failed = err.Error()
			refusals = append(refusals, err)
		}
		message.Receipts = append(message.Receipts, receipt)
	}
	if len(agents) > 0 && len(refusals) == len(agents) {
		return api.ChatMessage{}, errors.Join(refusals...)
	}
	s.team.LogMessage(projectID, l.From, l.ID, message)
	return message, nil
}

func (s *Service) post(to api.Agent, l Letter) (messageID string, err error) {
	news, err := s.team.CheckExchange(to.ProjectID, l.From, to)
	if news != "" {
		s.agents.SetNeed(l.From.AgentID, news)
	}
	if err != nil {
		return "", err
	}
	return s.agents.Post(to.ID, inbox.Letter{Key: l.ID, From: l.From.Label, Text: l.Text, Assigns: l.Assigns})
}

// Chat returns a project's latest messages, oldest first, with how far each has got. A
// zero limit is all.
func (s *Service) Chat(projectID string, limit int) ([]api.ChatMessage, error) {
	messages, err := s.team.Chat(projectID, limit)
	for _, message := range messages {
		for i, r := range message.Receipts {
			if r.Failed == "" {
				why, queued := s.agents.Waiting(r.AgentID, r.MessageID)
				message.Receipts[i].Delivery = api.Delivery{Delivered: !queued, Waiting: why}
			}
		}
	}
	return messages, err
}

func names(agents []api.Agent, prefix string) string {
	var names []string
	for _, a := range agents {
		names = append(names, prefix+a.Name)
	}
	return strings.Join(names, ", ")
}
