package adapter

import (
	_ "embed"
	"errors"
	"fmt"
	"net/url"

	"conduit/internal/api"
)

var openCodeKind = Kind{
	Name: "opencode", Title: "OpenCode",
	Binary: "opencode", Install: "npm install -g opencode-ai",
	Adapter: openCode{}, InterruptKeys: []string{"Escape", "Escape"}, Pastes: true, TakesEarly: true,
	Versions:  Versions{Oldest: "1.18.3"},
	Syntax:    Syntax{prompts: []string{"--prompt"}, resumes: []string{"-c", "--continue", "-s", "--session"}, permissions: []string{"--agent", "--auto"}},
	Modes:     Modes{api.PlanOnly: {"--agent", "plan"}, api.NeverAsk: {"--auto"}},
	Box:       InputBox{Hint: "ctrl+p"},
	NoSession: []string{"auth", "upgrade", "models", "mcp", "stats", "completion"},
}

// openCode is a plugin, named in the configuration that OpenCode reads from its
// environment. One that fails to load is skipped, so it says hello first.
type openCode struct{}

var openCodeTools = tools{
	"bash":        shellTool("workdir"),
	"write":       fileTool("filePath"),
	"edit":        fileTool("filePath"),
	"multiedit":   fileTool("filePath"),
	"apply_patch": patchTool("patchText"),
	"patch":       patchTool("patchText"),
}.withNonWriting(mcpName+"_", `read grep glob list lsp webfetch websearch codesearch skill
	todoread todowrite plan_enter plan_exit question task invalid`)

//go:embed opencode.js
var openCodePlugin string

func (openCode) Inject(l *Launch) error {
	const variable = "OPENCODE_CONFIG_CONTENT"
	path, err := l.Write("conduit.js", fmt.Appendf(nil, "const hook = %s\n%s", encode(l.Hook), openCodePlugin))
	if err != nil {
		return err
	}
	briefing, err := l.Write("conduit.md", []byte(l.Briefing(true)))
	if err != nil {
		return err
	}
	config, err := parseObject([]byte(l.Env.Get(variable)))
	err = errors.Join(err,
		appendTo(&config, "plugin", (&url.URL{Scheme: "file", Path: path}).String()),
		appendTo(&config, "instructions", briefing),
		within(&config, "mcp", func(servers *jsonObject) error {
			set(servers, mcpName, struct {
				Type    string   `json:"type"`
				Command []string `json:"command"`
			}{"local", l.MCP})
			return nil
		}))
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	l.Env = l.Env.With(variable, string(encode(config)))
	if l.Conversation != "" {
		l.TakeFlag("--session", "-s")
		l.dropSwitch("--continue", "-c", "--fork")
		l.Prepend("--session", l.Conversation)
	}
	return nil
}

func (openCode) Parse(payload []byte) (Event, error) {
	e, err := parseReport(payload, openCodeTools)
	e.Asking = AskingInPane
	return e, err
}

func (openCode) Reply(_ Event, r api.Ruling) string { return string(encode(r)) }
