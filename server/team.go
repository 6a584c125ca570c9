package server

import (
	"context"
	"errors"
	"io/fs"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/workspace/team"
)

// teamHandlers serve a project's activity, wiki and shared folder.
type teamHandlers struct{ team *team.Team }

func (h teamHandlers) register(r *router) {
	route(r, api.ListActivity, toRead, h.listActivity)
	route(r, api.MarkRead, toManage, h.markRead)
	route(r, api.ListDocuments, toRead, h.listDocuments)
	route(r, api.ReadDocument, toRead, h.readDocument)
	route(r, api.OpenDocument, toRead, h.openDocument)
	route(r, api.SearchDocuments, toRead, h.searchDocuments)
	route(r, api.ListVersions, toRead, h.listVersions)
	route(r, api.WriteDocument, toSpeak, h.writeDocument)
	route(r, api.RestoreVersion, toSpeak, h.restoreVersion)
}

func (h teamHandlers) listActivity(ctx context.Context, c *caller, q api.ActivityQuery) (api.ActivityLog, error) {
	return withProject(c, q.Project, func(id string) (api.ActivityLog, error) {
		log, err := h.team.Activity(ctx, id, q)
		log.LeftOff = h.team.LeftOff(c.principal.person.Name, id)
		return log, err
	})
}

func (h teamHandlers) markRead(_ context.Context, c *caller, project string) (rpc.None, error) {
	return withProject(c, project, func(id string) (rpc.None, error) {
		h.team.MarkRead(c.principal.person.Name, id)
		return rpc.None{}, nil
	})
}

func (h teamHandlers) listDocuments(_ context.Context, c *caller, scope api.DocumentScope) (api.Listing, error) {
	return withProject(c, scope.Project, func(id string) (api.Listing, error) { return h.team.List(id, scope.Place) })
}

func (h teamHandlers) readDocument(_ context.Context, c *caller, d api.DocumentRef) (api.Document, error) {
	return withProject(c, d.Project, func(id string) (api.Document, error) { return h.team.Read(id, d.Place, d.Name) })
}

func (h teamHandlers) openDocument(ctx context.Context, c *caller, d api.DocumentRef) (api.Document, error) {
	document, err := h.readDocument(ctx, c, d)
	if errors.Is(err, fs.ErrNotExist) {
		return api.Document{}, nil
	}
	return document, err
}

func (h teamHandlers) searchDocuments(_ context.Context, c *caller, q api.DocumentSearch) ([]api.DocumentMatch, error) {
	return withProject(c, q.Project, func(id string) ([]api.DocumentMatch, error) { return h.team.Search(id, q.Place, q.Text) })
}

func (h teamHandlers) listVersions(_ context.Context, c *caller, d api.DocumentRef) ([]api.Version, error) {
	return withProject(c, d.Project, func(id string) ([]api.Version, error) { return h.team.Versions(id, d.Place, d.Name) })
}

func (h teamHandlers) writeDocument(_ context.Context, c *caller, d api.DocumentWrite) (rpc.None, error) {
	return withProject(c, d.Project, func(id string) (rpc.None, error) {
		return rpc.None{}, h.team.Write(id, d.Place, c.author(), d.Name, d.Text)
	})
}

func (h teamHandlers) restoreVersion(_ context.Context, c *caller, v api.VersionRef) (rpc.None, error) {
	return withProject(c, v.Project, func(id string) (rpc.None, error) {
		return rpc.None{}, h.team.Restore(id, v.Place, c.author(), v.Name, v.Number)
	})
}
