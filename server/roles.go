package server

import (
	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/rpc"
)

// leastRole has the routes that are open below the owner. Any other is closed, so a new
// route is too. None here may read a path of the caller's choosing, show the settings or
// start a program.
var leastRole = map[string]rpc.Role{
	string(api.Attach): rpc.Viewer, string(api.Show): rpc.Viewer, string(api.Arrange): rpc.Viewer,
	string(api.ListProjects): rpc.Viewer, string(api.ListAgents): rpc.Viewer, string(api.FindAgent): rpc.Viewer,
	string(api.Capture): rpc.Viewer, string(api.Scrollback): rpc.Viewer, string(api.WaitAgent): rpc.Viewer,
	string(api.ListGates): rpc.Viewer, string(api.ListAudit): rpc.Viewer, string(api.ReadAudit): rpc.Viewer,
	string(api.ListAllowances): rpc.Viewer, string(api.ListSaved): rpc.Viewer, string(api.ListUsage): rpc.Viewer,
	string(api.ListTurns): rpc.Viewer, string(api.ReadTurnDiff): rpc.Viewer, string(api.SearchTurns): rpc.Viewer,
	string(api.ListWorktrees): rpc.Viewer, string(api.ReadDiff): rpc.Viewer, string(api.ListComments): rpc.Viewer,
	string(api.ReadCheck): rpc.Viewer, string(api.ListChat): rpc.Viewer,
	string(api.ListActivity): rpc.Viewer, string(api.MarkRead): rpc.Viewer,
	string(api.ListDocuments): rpc.Viewer, string(api.ReadDocument): rpc.Viewer,
	string(api.SearchDocuments): rpc.Viewer, string(api.ListVersions): rpc.Viewer,

	string(api.Decide): rpc.Reviewer, string(api.SendMessage): rpc.Reviewer, string(api.PostChat): rpc.Reviewer,
	string(api.SaveComments): rpc.Reviewer, string(api.SendReview): rpc.Reviewer, string(api.SendCheck): rpc.Reviewer,
}

// withRole adds to a route's right the role that it takes.
func withRole(route string, needs right) right {
	least, open := leastRole[route]
	if !open {
		least = rpc.Owner
	}
	return func(p principal) error {
		if !p.person.Has(least) {
			return roleRefusal(p.person, "do this")
		}
		return needs(p)
	}
}

func roleRefusal(p rpc.Person, what string) error {
	return forbidden(p.MayNot(what).Error())
}

// checkMayDecide keeps a reviewer from doing through a gate what only an owner may do.
func checkMayDecide(p rpc.Person, g gate.Gate, d api.Decision) error {
	meant, _ := gate.Interpret(d, g.Gate) // the queue refuses what makes no sense
	approves := d.Outcome == api.Approved || meant.Outcome == api.Approved
	switch {
	case p.Has(rpc.Owner):
	case d.Always:
		return roleRefusal(p, "allow a command for good")
	case approves && g.Proposal != nil && g.Proposal.Action != gate.MessageAgent && g.Proposal.Action != gate.Broadcast:
		return roleRefusal(p, "approve a proposal that does more than send a message")
	}
	return nil
}
