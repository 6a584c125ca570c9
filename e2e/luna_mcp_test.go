package e2e

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// keeperMCP is a shell command that makes one request of `conduit keeper mcp`.
func keeperMCP(method, params, flags string) string {
	return fmt.Sprintf(`printf '%%s\n' %s %s | conduit keeper mcp %s`,
		harness.Quote(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`),
		harness.Quote(fmt.Sprintf(`{"jsonrpc":"2.0","id":2,"method":%q,"params":%s}`, method, params)), flags)
}

func keeperTool(name, arguments, flags string) string {
	return keeperMCP("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, name, arguments), flags)
}

func TestLunasToolsAreServedWithNoProvider(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	carol := s.StandIn("carol", "--dir", s.Repository("blog"))
	shell := func(command string) string { return s.Finish(s.Command("sh", "-c", command)).Stdout }
	use := func(name, arguments string, want ...string) {
		t.Helper()
		if got := shell(keeperTool(name, arguments, "")); !harness.ContainsAll(got, want...) {
			t.Fatalf("%s %s gave %s, want %q", name, arguments, got, want)
		}
	}
	approved := func(name, arguments string) {
		t.Helper()
		use(name, arguments, "Proposed as")
		s.Must("approve", s.WaitGate().ID)
	}

	listed := shell(keeperMCP("tools/list", `{}`, ""))
	if strings.Count(listed, `"readOnlyHint":true`) != 9 || strings.Count(listed, `"readOnlyHint":false`) != 6 {
		t.Errorf("the tools are %s", listed)
	}
	shell("echo 'We use tabs.' | conduit wiki write style --project blog")
	use("list_projects", `{}`, "shop", "blog", "1 agent")
	use("get_project_overview", `{"project":"blog"}`, "blog/carol", "style")
	use("read_wiki", `{"project":"blog","page":"style"}`, "We use tabs.")
	use("read_shared", `{}`, "nothing here yet")
	use("read_shared", `{"path":"../../../config.toml"}`, `"isError":true`)
	use("ask_agent", `{"agent":"alice"}`, `"isError":true`, "message")
	use("ask_agent", `{"agent":"zed","message":"hi"}`, `"isError":true`, "shop/alice, blog/carol")
	use("list_agents", `{"project":null}`, "shop/alice", "blog/carol")
	use("create_agent", `{"kind":"zork"}`, `"isError":true`, "the kinds are claude")
	use("create_agent", `{"kind":"exec"}`, `"isError":true`, "the kinds are claude")
	use("create_agent", `{"kind":"shell","prompt":"ls"}`, `"isError":true`, "takes no prompt")
	use("create_agent", `{"kind":"claude","name":"alice"}`, `"isError":true`, "alice")

	use("broadcast", `{"message":"Freeze at five."}`, "Proposed as")
	proposals := s.WaitGates(2)
	s.Must("approve", proposals[0].ID)
	s.Must("reject", proposals[1].ID)
	alice.WaitReceived("[MCP client t] Freeze at five.\r")
	if got := carol.Received(); got != "" {
		t.Errorf("carol received %q", got)
	}

	approved("stop_agent", `{"agent":"blog/carol"}`)
	s.WaitState("carol", api.Exited)
	approved("start_agent", `{"agent":"carol"}`)
	s.Until("carol runs", func() bool { return s.Agent("carol").State != api.Exited })
	approved("create_project", fmt.Sprintf(`{"path":%q}`, s.Repository("docs")))
	approved("create_agent", `{"project":"docs","kind":"shell","name":"dan"}`)
	if got := s.Agent("dan").Project; got != "docs" {
		t.Errorf("dan is in %s", got)
	}
	use("get_agent_status", `{"agent":"dan"}`, "screen is not shown")
}

func TestLunasMCPClientIsNamedAndLearnsTheOutcome(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	use := func(name, arguments string) string {
		return s.Finish(s.Command("sh", "-c", keeperTool(name, arguments, ""))).Stdout
	}
	follow := func(id string) string { return use("get_proposal", fmt.Sprintf(`{"id":%q,"wait_seconds":5}`, id)) }

	use("stop_agent", `{"agent":"alice"}`)
	stop := s.WaitGate()
	s.Must("reject", stop.ID, "--reason", "she is mid-migration")
	if got := follow(stop.ID); stop.Proposer != "MCP client t" || !strings.Contains(got, "she is mid-migration") {
		t.Errorf("the gate is %+v, and the client was told %s", stop, got)
	}

	use("ask_agent", `{"agent":"alice","message":"How many fail?"}`)
	question := s.WaitGate()
	s.Must("approve", question.ID)
	alice.WaitReceived("[MCP client t] How many fail?\r")
	alice.Do("for i in 1 2 3 4 5 6 7 8; do echo seventeen of them; sleep 0.2; done")
	s.Until("the client has the reply", func() bool { return harness.ContainsAll(follow(question.ID), "was approved", "seventeen of them") })

	if audit := s.Must("audit", "--json"); !harness.ContainsAll(audit, "client.stop-agent", "client.message") {
		t.Errorf("the audit log is %s", audit)
	}
	if kept := harness.JSON[[]api.KeeperEntry](s, "keeper", "history"); len(kept) > 0 {
		t.Errorf("her conversation has %v", kept)
	}
}

func TestLunaGivesAnAgentNoOtherProject(t *testing.T) {
	s := harness.New(t)
	model := lunasModel(t, s, "")
	alice := s.StandIn("alice")
	s.StandIn("carol", "--dir", s.Repository("blog"))

	for _, command := range []string{"conduit ask hello", "conduit keeper history", "conduit keeper clear"} {
		if got := alice.Run(command); got.Code != 1 || !strings.Contains(got.Stderr, "an agent may not") {
			t.Errorf("%s gave %v", command, got)
		}
	}
	for _, c := range []struct{ tool, arguments, flags, want string }{
		{"list_projects", `{}`, "", "shop"},
		{"list_agents", `{}`, "", "shop/alice"},
		{"list_agents", `{}`, "--project blog", "stays within its own"},
		{"get_agent_status", `{"agent":"carol"}`, "", "no agent is named"},
		{"read_wiki", `{"project":"blog"}`, "", "no project is named"},
		{"read_turn", `{"agent":"carol"}`, "", "no agent is named"},
		{"get_proposal", `{"id":"1"}`, "", "an agent may not"},
		{"broadcast", `{"message":"hi"}`, "", "an agent may not"},
		{"create_project", `{"path":"/"}`, "", "an agent may not"},
	} {
		got := alice.Run(keeperTool(c.tool, c.arguments, c.flags)).Stdout
		if !strings.Contains(got, c.want) || strings.Contains(got, "/blog") || strings.Contains(got, "blog/") {
			t.Errorf("%+v gave %s", c, got)
		}
	}
	if len(s.Gates()) > 0 || len(model.Requests()) > 0 {
		t.Errorf("the gates are %v, and the requests %v", s.Gates(), model.Requests())
	}
}
