package server

import (
	"cmp"
	"context"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/server/decision"
	"conduit/server/proposal"
	"conduit/workspace/project"
)

// gateHandlers list and decide gates, and read the audit log.
type gateHandlers struct {
	gates     *gate.Queue
	decisions *decision.Service
	projects  *project.List
	// agents starts one that a model has proposed.
	agents agentHandlers
}

func (h gateHandlers) register(r *router) {
	route(r, api.ListGates, toRead, h.list)
	route(r, api.ListAudit, toRead, h.listAudit)
	route(r, api.ReadAudit, toRead, h.readAudit)
	route(r, api.Decide, toDecide, h.decide)
}

func (h gateHandlers) list(_ context.Context, c *caller, _ rpc.None) ([]api.Gate, error) {
	return inScope(c, h.gates.Open(), func(g api.Gate) string { return g.Project })
}

func (h gateHandlers) decide(ctx context.Context, c *caller, d api.Decision) (rpc.None, error) {
	g, err := h.gates.FindOpen(d.ID)
	if err == nil {
		err = checkMayDecide(c.principal.person, g, d)
	}
	if err != nil {
		return rpc.None{}, err
	}
	return rpc.None{}, h.decisions.Decide(ctx, d, h.approver(c))
}

func (h gateHandlers) approver(c *caller) proposal.Approver {
	start := func(ctx context.Context, n api.NewAgent) (api.Agent, error) { return h.agents.start(ctx, c, n) }
	return proposal.Approver{Decider: c.decider(), Env: c.hello.Env, Start: start}
}

func (h gateHandlers) listAudit(_ context.Context, c *caller, query api.AuditQuery) ([]api.AuditEntry, error) {
	entries, err := h.gates.AuditSince(query.Since)
	if err != nil {
		return nil, err
	}
	return inScope(c, entries, h.projectOfEntry)
}

func (h gateHandlers) readAudit(_ context.Context, c *caller, offset int64) (api.AuditPage, error) {
	page, err := h.gates.AuditPage(offset)
	if err != nil {
		return page, err
	}
	page.Entries, err = inScope(c, page.Entries, h.projectOfEntry)
	return page, err
}

// projectOfEntry returns the present name of a decision's project, or "" if it is gone.
func (h gateHandlers) projectOfEntry(entry api.AuditEntry) string {
	found, _ := h.projects.Find(cmp.Or(entry.ProjectID, entry.Project))
	return found.Name
}
