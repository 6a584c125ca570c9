package server

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"conduit/internal/rpc"
	"conduit/store"
)

// callers are the kinds of principal, as each would greet the server.
var callers = map[string]rpc.Hello{
	"person":  {},
	"watcher": {ReadOnly: true},
	"shell":   {Under: rpc.UnderShell},
	"agent":   {Under: rpc.UnderAgent},
}

// allowed lists, for each set of callers, the routes that exactly those may use.
var allowed = map[string]string{
	"agent person shell watcher": `
		agent.list agent.find agent.kinds agent.capture agent.wait scrollback usage.list project.list gate.list gate.audit gate.audit.page
		policy.allowances undo.list review.diff worktree.list worktree.preview chat.list team.list activity.list
		document.list document.read document.open document.search document.versions settings.get supervisor.status
		notify.status keeper.tool board.watch board.leave board.workers voice.stop show arrange colors
		turn.list turn.diff turn.search history.size
		check.read`,
	"agent person shell":   `hook guard agent.guest agent.send chat.post document.write document.restore board.steer`,
	"person shell watcher": `review.list keeper.read`,
	"person shell": `
		review.revert review.open review.write
		server.restart server.kill server.stats project.add project.rename project.remove agent.start agent.rename agent.task agent.autocontinue
		agent.stop agent.restart agent.remove agent.deliver agent.keys worktree.merge worktree.remove undo.restore policy.revoke
		activity.read review.save review.send models.test notify.test keeper.ask keeper.interrupt keeper.clear
		board.card board.start turn.rewind turn.dismiss history.clear undo.preview
		agent.log check.run check.send worktree.pr agent.group agent.keep project.up
		carry.list carry.write carry.read carry.receive carry.start carry.origin carry.collect carry.landed carry.conflict carry.land
		wants-colors offer-colors`,
	"person watcher": `attach files.list project.inspect`,
	"person": `
		gate.decide type present policy.allow project.files project.trust settings.providers settings.variable
		supervisor.switch voice.start check.set`,
}

// viewersRoutes are all that a viewer may use, and reviewersRoutes all that a reviewer may besides.
const (
	viewersRoutes = `attach show arrange agent.list agent.find agent.capture agent.wait scrollback usage.list project.list
		gate.list gate.audit gate.audit.page policy.allowances undo.list review.diff review.list worktree.list check.read
		chat.list activity.list activity.read document.list document.read document.search document.versions
		turn.list turn.diff turn.search`
	reviewersRoutes = ` gate.decide agent.send chat.post review.save review.send check.send`
)

func TestRightsOfEveryRole(t *testing.T) {
	s := serve(t, store.Under(t.TempDir()), noHolder)
	rights := s.routes().rights
	every := slices.Sorted(maps.Keys(rights))
	for role, routes := range map[rpc.Role]string{
		rpc.Viewer: viewersRoutes, "admin": viewersRoutes, "Owner": viewersRoutes, "": viewersRoutes,
		rpc.Reviewer: viewersRoutes + reviewersRoutes, rpc.Owner: strings.Join(every, " "),
	} {
		person := rpc.Person{Name: "pat", Role: role}
		client := connect(t, s, rpc.Hello{Person: person})
		for _, route := range every {
			want := slices.Contains(strings.Fields(routes), route)
			if err := rights[route](principal{person: person}); (err == nil) != want {
				t.Errorf("%s, for the %q, gave %v", route, role, err)
			}
			if want || slices.Contains([]string{"type", "present", "colors"}, route) {
				continue
			}
			_, err := rpc.Method[json.RawMessage, json.RawMessage](route).Call(t.Context(), client, json.RawMessage("null"))
			if rpc.CodeOf(err) != rpc.Forbidden {
				t.Errorf("%s, called by the %q, gave %v", route, role, err)
			}
		}
	}
}

func TestRightsOfEveryRoute(t *testing.T) {
	rights := serve(t, store.Under(t.TempDir()), noHolder).routes().rights
	for want, routes := range allowed {
		for route := range strings.FieldsSeq(routes) {
			if rights[route] == nil {
				t.Fatalf("there is no route %s", route)
			}
			var got []string
			for _, name := range slices.Sorted(maps.Keys(callers)) {
				if rights[route](principal{readOnly: callers[name].ReadOnly, declared: callers[name].Under}) == nil {
					got = append(got, name)
				}
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s is open to %q, want %q", route, got, want)
			}
			delete(rights, route)
		}
	}
	if len(rights) > 0 {
		t.Errorf("the table lacks %q", slices.Sorted(maps.Keys(rights)))
	}
}

func TestRightsAreCheckedBeforeAnyHandlerRuns(t *testing.T) {
	s := serve(t, store.Under(t.TempDir()), noHolder)
	notifications := []string{"type", "present"}
	for name, hello := range callers {
		client := connect(t, s, hello)
		for who, routes := range allowed {
			for route := range strings.FieldsSeq(routes) {
				if strings.Contains(who, name) || slices.Contains(notifications, route) {
					continue
				}
				_, err := rpc.Method[json.RawMessage, json.RawMessage](route).Call(t.Context(), client, json.RawMessage("null"))
				if rpc.CodeOf(err) != rpc.Forbidden {
					t.Errorf("%s, called by the %s, gave %v", route, name, err)
				}
			}
		}
	}
}
