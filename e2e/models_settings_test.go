package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/llm/llmtest"
	"conduit/store/config"
)

func TestSettingsAddTestAndRemoveAProvider(t *testing.T) {
	for _, cols := range []int{40, 120} {
		t.Run(fmt.Sprint(cols), func(t *testing.T) {
			const key = "dummy-typed-key"
			s := harness.New(t)
			model := llmtest.New(t)
			model.Respond(func(r llmtest.Request) llmtest.Reply {
				if r.Header.Get("Authorization") != "Bearer "+key {
					return llmtest.Refuse(401, "invalid x-api-key")
				}
				return llmtest.Use("ping", `{"word":"hello"}`)
			})
			s.Write(s.Paths().ConfigFile(), "# my settings\n\n"+model.Config(config.Anthropic))
			term := s.Attach(cols, 24)
			term.WaitFor("shop")
			term.Keys("C-b", "S")
			term.WaitFor("1 anthropic")
			term.Keys("Down", "Enter", "Right", "Right", "Tab", "llama", "Tab", "nowhere", "Tab")
			term.Paste(key)
			term.Keys("Enter")
			if screen := term.WaitFor("•••", "base_url is an address"); strings.Contains(screen, key) {
				t.Errorf("the key shows:\n%s", screen)
			}
			term.Shoot(fmt.Sprint("settings-form-", cols))
			term.Keys("Up", "C-u", model.URL, "Enter")
			term.WaitFor("2 openai", "stored")
			term.Keys("{")
			term.WaitFor("1 openai")
			term.Keys("t")
			term.WaitFor("✓ answers", "✗ fails", "Next:")
			term.Shoot(fmt.Sprint("settings-", cols))
			term.Keys("x", "y")
			term.WaitGone("2 anthropic")

			want := "# my settings\n\n[[providers]]\nkind = 'openai'\nbase_url = '" + model.URL + "'\nmodels = ['llama']"
			if got := strings.TrimSpace(s.Read(s.Paths().ConfigFile())); got != want {
				t.Errorf("config.toml is\n%s", got)
			}
			if info, err := os.Stat(string(s.Paths().Secrets())); err != nil || info.Mode() != 0o600 || strings.Contains(s.Read(s.Paths().ServerLog()), key) {
				t.Errorf("the key is not private: %v, %v", info, err)
			}
		})
	}
}

func TestSettingsSwitchTheSupervisorAndGiveAnAgentAVariable(t *testing.T) {
	s := harness.New(t)
	model := llmtest.New(t)
	s.Write(s.Paths().ConfigFile(), model.Config(config.OpenAI))
	term := s.Attach(120, 30)
	term.WaitFor("shop")
	term.Keys("C-b", "S")
	term.WaitFor("○ off")
	term.Keys("Down", "Down", "Down")
	term.WaitFor("output goes to " + strings.TrimPrefix(model.URL, "http://"))
	term.Keys("Enter")
	term.WaitFor("● on")

	term.Keys("Down", "Enter")
	term.WaitFor("An agent's variable")
	for _, kind := range harness.JSON[[]struct{ Name string }](s, "kinds") {
		if kind.Name == "exec" {
			break
		}
		term.Keys("Right")
	}
	term.Keys("Tab", "FLAVOUR", "Tab", "plum", "Enter")
	term.WaitFor("FLAVOUR=•••")
	s.Exec("taster", `echo "got $FLAVOUR"`)
	s.WaitScreen("taster", "got plum")
}
