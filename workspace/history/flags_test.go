package history_test

import (
	"strings"
	"testing"

	"conduit/internal/api"
	"conduit/workspace/history"
	"conduit/workspace/history/private"
	"conduit/workspace/history/turn"
)

const myDraft = "printf 'my first thought\\nand another one\\n' >>README.md"

func TestOverwrittenWorkIsFlaggedOnlyIfItIsNeitherCommittedNorTheAgents(t *testing.T) {
	for name, c := range map[string]struct {
		person, earlier, turn string
		want                  api.FlagKind
	}{
		"the person's lines":      {myDraft, "true", "echo new >README.md", api.FlagOverwroteWork},
		"and then committed over": {myDraft, "true", "echo new >README.md; echo >x; git commit -qm New README.md", api.FlagOverwroteWork},
		"beside the agent's":      {myDraft, "echo own >>README.md", "echo new >README.md", api.FlagOverwroteWork},
		"an ignored file":         {"true", "true", "echo KEY= >src/local.env", api.FlagOverwroteWork},
		"an untracked binary":     {"printf 'a\\0b' >app.db", "true", "rm app.db", api.FlagOverwroteWork},
		"committed lines":         {myDraft + "; git commit -qm Draft README.md", "true", "echo new >README.md", ""},
		"its own lines":           {"true", myDraft, "echo new >README.md", ""},
		"its own binary":          {"true", "printf 'a\\0b' >app.db", "rm app.db", ""},
		"added to":                {myDraft, "true", "echo new >>README.md", ""},
	} {
		t.Run(name, func(t *testing.T) {
			checkout := newCheckout(t, c.person)
			checkout.Turn("alice", c.earlier)
			checkout.Turn("alice", c.turn)
			if got := checkout.History.Flag("alice"); got.Kind != c.want || c.want != "" && (got.Turn != 2 || got.Call != 1) {
				t.Errorf("the flag is %+v", got)
			}
		})
	}
}

func TestFlagStandsUntilThePersonDealsWithIt(t *testing.T) {
	for name, c := range map[string]struct {
		then   func(checkout)
		stands bool
	}{
		"a restart": {func(c checkout) { c.Restart() }, true},
		"a teammate's message": {func(c checkout) {
			c.Recorder("alice").Begin(history.Prompt{Text: "hi", Teammate: true})
			c.Recorder("alice").End("hello", "")
		}, true},
		"a prompt": {func(c checkout) { c.Recorder("alice").Begin(history.Prompt{Text: "why?"}) }, false},
		"a rewind": {func(c checkout) { c.Rewind("alice", api.RewindRequest{}) }, false},
		"a dismissal": {func(c checkout) {
			c.History.DismissFlag("alice")
			c.Restart()
			c.Recorder("alice").End("done at last", "")
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			checkout := newCheckout(t, myDraft)
			checkout.Turn("alice", "echo new >README.md")
			c.then(checkout)
			kept := checkout.turns("alice")[0].Flags
			if got := checkout.History.Flag("alice"); (got.Kind != "") != c.stands || len(kept) != 1 {
				t.Errorf("the agent has %+v, and its turn %+v", got, kept)
			}
		})
	}
}

func TestModelGetsNothingOfAnIgnoredFile(t *testing.T) {
	c := newCheckout(t, "echo DB_PASSWORD=swordfish >src/local.env; echo OLD=hunter22 >src/old.env; echo 1234 >src/pin.env; ln -s src/local.env peek")
	r := c.Recorder("alice")
	r.Begin(history.Prompt{Text: "look round"})
	for _, command := range []string{"cd src && cat pin.env", "grep -rh DB_ src", "cat src/o*; rm src/o*", "cp src/local.env notes.txt", "echo changed >README.md; echo FAILED"} {
		r.Called(turn.Call{Key: command, Tool: "Bash", Shell: true, Text: command})
		r.Allow(t.Context(), command, command, history.Scope{})
		r.Finished(t.Context(), history.Result{Call: command, Text: c.Run(command)})
	}
	r.End("The password is swordfish.", "")

	turns, err := c.History.ForModel(t.Context(), c.Agent("alice"), 0, 5)
	c.Check(err)
	texts := []string{turns[0].Render(20_000), turns[0].Headline()}
	for _, path := range []string{".", "src", "README.md", "notes.txt", "src/local.env", "peek", ".git/config", "../shop/src/pin.env", "/etc/passwd"} {
		text, _ := private.Read(t.Context(), c.Dir, path)
		texts = append(texts, text)
	}
	sent := strings.Join(texts, "\n")
	for _, secret := range []string{"swordfish", "hunter22", "1234", "[core]", "root:"} {
		if strings.Contains(sent, secret) {
			t.Errorf("%q is sent:\n%s", secret, sent)
		}
	}
	for _, want := range []string{"look round", "+changed", "\n   FAILED", "It changed README.md", "clean.go"} {
		if !strings.Contains(sent, want) {
			t.Errorf("%q is not sent:\n%s", want, sent)
		}
	}
}

func TestModelGetsTheDiffOfAProjectWithNoRepository(t *testing.T) {
	c := newCheckout(t, "rm -rf .git; echo TOKEN=swordfish >.secrets")
	c.Turn("alice", "echo changed >README.md; echo MORE=swordfish >>.secrets")
	turns, err := c.History.ForModel(t.Context(), c.Agent("alice"), 1, 1)
	c.Check(err)
	if sent := turns[0].Render(20_000); !strings.Contains(sent, "+changed") || strings.Contains(sent, "swordfish") || len(turns[0].Flags) > 0 {
		t.Errorf("it is sent:\n%s", sent)
	}
}
