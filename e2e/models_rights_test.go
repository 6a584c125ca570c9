package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/rpc"
)

// No command changes a setting, so the test runs itself in the pane as the client.
func TestSettingsChangeIsRefusedToAPane(t *testing.T) {
	if socket := os.Getenv("TEST_SOCKET"); socket != "" {
		changeSettings(t, socket)
		return
	}
	s := harness.New(t)
	self, err := os.Executable()
	s.Check(err)
	command := fmt.Sprintf("TEST_SOCKET=%s %s -test.run '^%s$'", harness.Quote(s.Paths().Socket()), harness.Quote(self), t.Name())
	if got := s.StandIn("alice").Run(command); strings.Count(got.Stdout, "only a person decides") != 2 {
		t.Errorf("in the pane it gave %s", got)
	}
	if s.Exists(string(s.Paths().Secrets())) {
		t.Error("the variable was stored")
	}
}

func changeSettings(t *testing.T, socket string) {
	t.Helper()
	conn, err := rpc.Dial(socket)
	if err != nil {
		t.Fatal(err)
	}
	client, err := rpc.Connect(t.Context(), conn, rpc.Hello{})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	_, providers := api.SaveProviders.Call(t.Context(), client, api.ProviderChange{})
	_, variable := api.SetVariable.Call(t.Context(), client, api.Variable{Kind: "exec", Name: "FLAVOUR", Value: "plum"})
	fmt.Println(providers, variable)
}
