package server

import (
	"cmp"
	"context"

	"conduit/internal/api"
)

func (s *session) listAudit(_ context.Context, query api.AuditQuery) ([]api.AuditEntry, error) {
	entries, err := s.gates.AuditSince(query.Since)
	if err != nil {
		return nil, err
	}
	return inScope(s, entries, s.projectOfEntry)
}

func (s *session) readAudit(_ context.Context, offset int64) (api.AuditPage, error) {
	page, err := s.gates.AuditPage(offset)
	if err != nil {
		return page, err
	}
	page.Entries, err = inScope(s, page.Entries, s.projectOfEntry)
	return page, err
}

// projectOfEntry returns the present name of a decision's project, or "" if it is gone.
func (s *session) projectOfEntry(entry api.AuditEntry) string {
	project, _ := s.projects.Find(cmp.Or(entry.ProjectID, entry.Project))
	return project.Name
}
