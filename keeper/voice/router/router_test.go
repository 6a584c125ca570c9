package router

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"conduit/internal/api"
)

func TestRoutes(t *testing.T) {
	var did string
	r := Router{
		Agents: func() []api.Agent { return []api.Agent{{Name: "alice", State: api.Exited}} },
		Gates: func() []api.Gate {
			return []api.Gate{{ID: "1", Agent: "alice", Text: "rm a"}, {ID: "2", Agent: "bob", Text: "rm b"}}
		},
		Reject: func(_ context.Context, id, reason string) error { did = "reject " + id + " " + reason; return nil },
		Ask:    func(_ context.Context, question string) (string, error) { did = "ask"; return "Re: " + question, nil },
	}
	for _, step := range []struct{ said, reply, did string }{
		{"Status, please.", "1 agent. alice is exited. Gate 1 is waiting", ""},
		{"What needs me?", "Gate 2 is waiting, for bob.", ""},
		{"Reject it.", "Say which gate.", ""},
		{"Reject this one.", "Say which gate.", ""},
		{"Reject gate twenty one", "Say one gate's number.", ""},
		{"Reject gate 9.", "There is no open gate 9.", ""},
		{"Read gate two.", "Gate 2 reads: R M, space, B. End of gate 2.", ""},
		{"Approve it.", "cannot take an approval", ""},
		{"Yes.", "cannot take an approval", ""},
		{"Reject it, use 1 file.", "Gate 2 is rejected.", "reject 2 use 1 file"},
		{"Reject it, one test fails.", "Gate 2 is rejected.", "reject 2 one test fails"},
		{"Reject gate one, the command is wrong.", "Gate 1 is rejected.", "reject 1 the command is wrong"},
		{"Don't reject it.", "Re: Don't reject it.", "ask"},
		{"Read the wiki.", "Re: Read the wiki.", "ask"},
	} {
		did = ""
		if reply, _, err := r.Route(t.Context(), step.said); err != nil || !strings.Contains(reply, step.reply) || did != step.did {
			t.Errorf("%q gave %q, %v, and did %q", step.said, reply, err, did)
		}
	}
}

func TestGateIsIntroducedByWhatIsKnownOfIt(t *testing.T) {
	for want, g := range map[string]api.Gate{
		"alice, in shop. It deletes. ": {Agent: "alice", Project: "shop", Reason: "It deletes."},
		"in shop. ":                    {Project: "shop"},
		"It is new. ":                  {Reason: "It is new."},
	} {
		if got := Introduce(g); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRouterHasNoApproveAction(t *testing.T) {
	var means []string
	for field := range reflect.TypeFor[Router]().Fields() {
		if field.Type.Kind() != reflect.String {
			means = append(means, field.Name)
		}
	}
	if want := []string{"Agents", "Gates", "Reject", "Ask"}; !slices.Equal(means, want) {
		t.Errorf("the router can reach %v, and should reach only %v", means, want)
	}

	files, _ := filepath.Glob("*.go")
	for _, name := range append(files, "../simple.go") { // which is what gives it those means
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if id, ok := node.(*ast.Ident); ok && !strings.HasSuffix(name, "_test.go") {
				if lower := strings.ToLower(id.Name); strings.Contains(lower, "approv") || strings.Contains(lower, "deci") {
					t.Errorf("%s names %s", name, id.Name)
				}
			}
			return true
		})
	}
}
