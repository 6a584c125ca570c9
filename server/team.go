package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/workspace/team"
)

func teamRoutes(mux *rpc.Mux[*session]) {
	route(mux, api.SendMessage, toSpeak, (*session).sendMessage)
	route(mux, api.PostChat, toSpeak, (*session).postChat)
	route(mux, api.ListChat, toRead, (*session).listChat)
	route(mux, api.ListTeammates, toRead, (*session).listTeammates)
	route(mux, api.ListActivity, toRead, (*session).listActivity)
	route(mux, api.MarkRead, toManage, (*session).markRead)
	route(mux, api.ListDocuments, toRead, (*session).listDocuments)
	route(mux, api.ReadDocument, toRead, (*session).readDocument)
	route(mux, api.OpenDocument, toRead, (*session).openDocument)
	route(mux, api.SearchDocuments, toRead, (*session).searchDocuments)
	route(mux, api.ListVersions, toRead, (*session).listVersions)
	route(mux, api.WriteDocument, toSpeak, (*session).writeDocument)
	route(mux, api.RestoreVersion, toSpeak, (*session).restoreVersion)
	route(mux, api.ListComments, toRead, (*session).listComments)
	route(mux, api.SaveComments, toManage, (*session).saveComments)
	route(mux, api.SendReview, toManage, (*session).sendReview)
}

// teamOf is the ID of the project that a caller means. An agent has only its own.
func (s *session) teamOf(name string) (projectID string, err error) {
	var project api.Project
	if name = cmp.Or(name, s.hello.Project); name != "" {
		project, err = s.projects.Find(name)
	} else {
		project, err = s.openHere()
	}
	switch {
	case err != nil || !s.underAgent():
		return project.ID, err
	case s.pane == nil:
		return "", errors.New("this process is outside every agent's pane, so it has no project")
	case s.pane.Info().ProjectID != project.ID:
		return "", fmt.Errorf("%s is another project, and an agent stays within its own", project.Name)
	}
	return project.ID, nil
}

// withTeam runs a handler's body on the project that the caller means.
func withTeam[R any](s *session, project string, use func(projectID string) (R, error)) (result R, err error) {
	id, err := s.teamOf(project)
	if err != nil {
		return result, err
	}
	return use(id)
}

// author may be asked once teamOf has accepted the caller.
func (s *session) author() team.Author {
	if !s.underAgent() {
		return team.Author{Name: team.FromUser, Label: s.sender()}
	}
	info := s.pane.Info()
	return team.Author{Name: info.Name, AgentID: info.ID, Label: s.sender()}
}

// letterID keeps a caller's ID for a message apart from those of gates, which are numbers.
func letterID(given string) string {
	if given == "" {
		return ""
	}
	return fmt.Sprintf("m%.40s", given)
}

func (s *session) sendMessage(ctx context.Context, m api.Message) (api.Delivery, error) {
	to, err := s.find(m.Agent)
	if to == nil && s.underAgent() && s.pane != nil { // find would name the agents of other projects
		self := s.pane.Info()
		err = s.team.NoTeammate(self.ProjectID, self.ID, m.Agent)
	}
	if err != nil {
		return api.Delivery{}, err
	}
	if to == s.pane && s.underAgent() {
		return api.Delivery{}, errors.New("that is your own name")
	}
	message, err := s.team.Tell(to.Info(), team.Letter{ID: letterID(m.ID), From: s.author(), Text: m.Text, Assigns: !s.underAgent()})
	if err != nil {
		return api.Delivery{}, err
	}
	return to.AwaitDelivery(ctx, message.Receipts[0].MessageID), nil
}

func (s *session) postChat(ctx context.Context, post api.ChatPost) (api.ChatMessage, error) {
	message, err := withTeam(s, post.Project, func(id string) (api.ChatMessage, error) {
		return s.team.Say(id, team.Letter{ID: letterID(post.ID), From: s.author(), Text: post.Text})
	})
	var arriving sync.WaitGroup
	for i, receipt := range message.Receipts {
		if to := s.fleet.ByID(receipt.AgentID); to != nil && receipt.Failed == "" {
			arriving.Go(func() { message.Receipts[i].Delivery = to.AwaitDelivery(ctx, receipt.MessageID) })
		}
	}
	arriving.Wait()
	return message, err
}

func (s *session) listChat(_ context.Context, q api.ChatQuery) ([]api.ChatMessage, error) {
	return withTeam(s, q.Project, func(id string) ([]api.ChatMessage, error) { return s.team.Chat(id, q.Limit) })
}

func (s *session) listTeammates(context.Context, rpc.None) ([]api.Agent, error) {
	return withTeam(s, "", func(id string) ([]api.Agent, error) { return s.team.Teammates(id, s.author().AgentID), nil })
}

func (s *session) listActivity(ctx context.Context, q api.ActivityQuery) (api.ActivityLog, error) {
	return withTeam(s, q.Project, func(id string) (api.ActivityLog, error) { return s.team.Activity(ctx, id, q) })
}

func (s *session) markRead(_ context.Context, project string) (rpc.None, error) {
	return withTeam(s, project, func(id string) (rpc.None, error) {
		s.team.MarkRead(id)
		return rpc.None{}, nil
	})
}

func (s *session) listDocuments(_ context.Context, shelf api.Shelf) (api.Listing, error) {
	return withTeam(s, shelf.Project, func(id string) (api.Listing, error) { return s.team.List(id, shelf.Place) })
}

func (s *session) readDocument(_ context.Context, d api.DocumentRef) (api.Document, error) {
	return withTeam(s, d.Project, func(id string) (api.Document, error) { return s.team.Read(id, d.Place, d.Name) })
}

func (s *session) openDocument(ctx context.Context, d api.DocumentRef) (api.Document, error) {
	document, err := s.readDocument(ctx, d)
	if errors.Is(err, fs.ErrNotExist) {
		return api.Document{}, nil
	}
	return document, err
}

func (s *session) searchDocuments(_ context.Context, q api.DocumentSearch) ([]api.DocumentMatch, error) {
	return withTeam(s, q.Project, func(id string) ([]api.DocumentMatch, error) { return s.team.Search(id, q.Place, q.Text) })
}

func (s *session) listVersions(_ context.Context, d api.DocumentRef) ([]api.Version, error) {
	return withTeam(s, d.Project, func(id string) ([]api.Version, error) { return s.team.Versions(id, d.Place, d.Name) })
}

func (s *session) writeDocument(_ context.Context, d api.DocumentWrite) (rpc.None, error) {
	return withTeam(s, d.Project, func(id string) (rpc.None, error) {
		return rpc.None{}, s.team.Write(id, d.Place, s.author(), d.Name, d.Text)
	})
}

func (s *session) restoreVersion(_ context.Context, v api.VersionRef) (rpc.None, error) {
	return withTeam(s, v.Project, func(id string) (rpc.None, error) {
		return rpc.None{}, s.team.Restore(id, v.Place, s.author(), v.Name, v.Number)
	})
}
