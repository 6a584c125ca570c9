//go:build agents

package agents

import (
	"fmt"
	"slices"
	"testing"

	"conduit/e2e/fakemodel"
)

// prompts says whether a CLI asks by itself before it runs a command.
type prompts bool

const (
	promptsOff prompts = false
	promptsOn  prompts = true
)

func (p prompts) String() string { return map[prompts]string{promptsOff: "off", promptsOn: "on"}[p] }

// cli is an agent that has a terminal interface of its own.
type cli struct {
	kind string
	// setUp takes it past its first-run screens in the project, points it at the
	// scripted model, and returns its arguments.
	setUp func(testEnv, prompts) []string
	// settings is the person's own settings file, below HOME.
	settings string
	// ready is on its screen once it takes a prompt, and dialog while it asks.
	ready, dialog string
	interrupt     []string
}

var (
	claude = cli{
		kind: "claude", setUp: setUpClaude, settings: "/.claude/settings.json",
		ready: "shift+tab", dialog: "Do you want to proceed?", interrupt: []string{"Escape"},
	}
	codex = cli{
		kind: "codex", setUp: setUpCodex, settings: "/.codex/config.toml",
		ready: "for shortcuts", dialog: "Would you like to run", interrupt: []string{"Escape"},
	}
	gemini = cli{
		kind: "gemini", setUp: setUpGemini, settings: "/.gemini/settings.json",
		ready: "Type your message", dialog: "Allow execution of", interrupt: []string{"Escape"},
	}
	opencode = cli{
		kind: "opencode", setUp: setUpOpenCode, settings: "/.config/opencode/opencode.json",
		ready: "Ask anything", dialog: "Permission required", interrupt: []string{"Escape", "Escape"},
	}
	copilot = cli{
		kind: "copilot", setUp: setUpCopilot,
		ready: "? help", dialog: "Do you want to run", interrupt: []string{"C-c"},
	}
	qwen = cli{
		kind: "qwen", setUp: setUpQwen,
		ready: "Type your message", dialog: "Allow execution of", interrupt: []string{"Escape"},
	}
	pi = cli{kind: "pi", setUp: setUpPi, interrupt: []string{"Escape"}}
)

var (
	everyCLI = []cli{claude, codex, gemini, opencode}
	// everyAgent adds pi, whose pane Conduit draws.
	everyAgent = []cli{claude, codex, gemini, opencode, pi}
)

// andMore adds Copilot and Qwen Code. They go through the main tests only, to keep the suite short.
func andMore(clis []cli) []cli { return append(slices.Clone(clis), copilot, qwen) }

// startAgent sets up a test in which the agent alice is the given CLI, ready and
// guarded.
func startAgent(t *testing.T, c cli, p prompts, script ...fakemodel.Rule) testEnv {
	t.Helper()
	s := newTestEnv(t, script...)
	s.start(c.kind, "alice", c.setUp(s, p)...)
	return s
}

// forEachCLI runs a subtest for each CLI.
func forEachCLI(t *testing.T, clis []cli, test func(*testing.T, cli)) {
	t.Helper()
	t.Parallel()
	for _, c := range clis {
		t.Run(c.kind, func(t *testing.T) { test(t, c) })
	}
}

// removal is a command that deletes build/. Codex refuses `rm -rf` by itself when
// it may not ask, and asks about no other.
func (c cli) removal(p prompts) string {
	if c.kind == codex.kind && p == promptsOff {
		return "rm -r build"
	}
	return "rm -rf build"
}

// cleanUp is the script of most tests, for a CLI whose prompts are off.
func (c cli) cleanUp() fakemodel.Rule {
	return fakemodel.On("clean up", fakemodel.Shell(c.removal(promptsOff)), fakemodel.Say("All tidy."))
}

func setUpClaude(s testEnv, p prompts) []string {
	s.Setenv("ANTHROPIC_BASE_URL", s.model.URL)
	s.Setenv("ANTHROPIC_API_KEY", dummyKey)
	s.Setenv("DISABLE_AUTOUPDATER", "1")
	s.Write(s.Home+"/.claude/settings.json", `{"skipDangerousModePermissionPrompt": true}`)
	s.Write(s.Home+"/.claude.json", fmt.Sprintf(`{
		"hasCompletedOnboarding": true,
		"customApiKeyResponses": {"approved": [%q]},
		"projects": {%q: {"hasTrustDialogAccepted": true}}
	}`, dummyKey[len(dummyKey)-20:], s.Project))
	if p == promptsOn {
		return []string{"--permission-mode", "manual"}
	}
	return []string{bypass}
}

func setUpCodex(s testEnv, p prompts) []string {
	s.Setenv("SCRIPTED_KEY", dummyKey)
	s.Write(s.Home+"/.codex/config.toml", fmt.Sprintf(`model_provider = "scripted"
check_for_update_on_startup = false

# Without these, Codex itself adds to this file.
[tui]
screen_reader_detection_done = true
show_tooltips = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects.%q]
trust_level = "trusted"
`, s.model.URL, s.Project))
	if p == promptsOn {
		return nil
	}
	return []string{"--dangerously-bypass-approvals-and-sandbox"}
}

func setUpGemini(s testEnv, p prompts) []string {
	s.Setenv("GOOGLE_GEMINI_BASE_URL", s.model.URL)
	s.Setenv("GEMINI_API_KEY", dummyKey)
	s.Write(s.Home+"/.gemini/settings.json", `{
		"security": {"auth": {"selectedType": "gemini-api-key"}},
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"privacy": {"usageStatisticsEnabled": false}
	}`)
	s.Write(s.Home+"/.gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, s.Project))
	args := []string{"--model", "scripted"}
	if p == promptsOn {
		return args
	}
	return append(args, "--yolo")
}

func setUpCopilot(s testEnv, p prompts) []string {
	s.Setenv("COPILOT_PROVIDER_BASE_URL", s.model.URL+"/v1")
	s.Setenv("COPILOT_MODEL", "scripted")
	s.Setenv("COPILOT_OFFLINE", "true")
	s.Write(s.Home+"/.copilot/config.json", fmt.Sprintf(`{"trustedFolders": [%q]}`, s.Project))
	if p == promptsOn {
		return nil
	}
	return []string{"--allow-all"}
}

func setUpQwen(s testEnv, p prompts) []string {
	s.Setenv("OPENAI_BASE_URL", s.model.URL+"/v1")
	s.Setenv("OPENAI_API_KEY", dummyKey)
	s.Setenv("OPENAI_MODEL", "scripted")
	// Its memory's own agent would quote each prompt, and so run the script again.
	s.Write(s.Home+"/.qwen/settings.json", `{
		"security": {"auth": {"selectedType": "openai"}},
		"general": {"enableAutoUpdate": false},
		"privacy": {"usageStatisticsEnabled": false},
		"memory": {"enableManagedAutoMemory": false}
	}`)
	return []string{"--approval-mode", map[prompts]string{promptsOff: "yolo", promptsOn: "default"}[p]}
}

func setUpOpenCode(s testEnv, p prompts) []string {
	s.Setenv("OPENCODE_DISABLE_AUTOUPDATE", "1")
	s.Setenv("OPENCODE_DISABLE_MODELS_FETCH", "1")
	// With any plugin it waits for npm, which has no network here.
	s.Setenv("npm_config_offline", "true")
	s.Write(s.Home+"/.config/opencode/opencode.json", fmt.Sprintf(`{
		"$schema": "https://opencode.ai/config.json",
		"provider": {"scripted": {
			"npm": "@ai-sdk/openai-compatible",
			"options": {"baseURL": "%s/v1", "apiKey": %q},
			"models": {"scripted": {}}
		}},
		"permission": {"bash": %q}
	}`, s.model.URL, dummyKey, map[prompts]string{promptsOff: "allow", promptsOn: "ask"}[p]))
	return []string{"--model", "scripted/scripted"}
}

func setUpPi(s testEnv, _ prompts) []string {
	s.Write(s.Home+"/.pi/agent/models.json", fmt.Sprintf(`{"providers": {"scripted": {
		"baseUrl": "%s/v1", "api": "openai-completions", "apiKey": %q,
		"models": [{"id": "plain"}, {"id": "priced", "cost": {"input": 1000, "output": 1000, "cacheRead": 0, "cacheWrite": 0}}]
	}}}`, s.model.URL, dummyKey))
	return []string{"--offline", "--model", "scripted/priced"}
}
