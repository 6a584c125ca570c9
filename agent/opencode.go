package agent

import (
	_ "embed"
	"errors"
	"fmt"
	"net/url"
)

var openCodeKind = Kind{
	Name: "opencode", Title: "OpenCode",
	Binary: "opencode", Install: "npm install -g opencode-ai",
	protocol: openCode{}, interrupt: []string{"Escape", "Escape"}, pastes: true, takesEarly: true,
	syntax: syntax{prompts: []string{"--prompt"}, resumes: []string{"-c", "--continue", "-s", "--session"}},
	box:    inputBox{hint: "ctrl+p"},
	asIs:   []string{"auth", "upgrade", "models", "mcp", "stats", "completion"},
}

// openCode is a plugin, named in the configuration that OpenCode reads from its
// environment. One that fails to load is skipped, so it says hello first.
type openCode struct{ reports }

//go:embed opencode.js
var openCodePlugin string

func (openCode) inject(l *launch) error {
	const variable = "OPENCODE_CONFIG_CONTENT"
	path, err := l.write("conduit.js", fmt.Appendf(nil, "const hook = %s\n%s", encode(l.hook), openCodePlugin))
	if err != nil {
		return err
	}
	briefing, err := l.write("conduit.md", []byte(l.briefing(true)))
	if err != nil {
		return err
	}
	config, err := parseObject([]byte(l.env.Get(variable)))
	err = errors.Join(err,
		appendTo(&config, "plugin", (&url.URL{Scheme: "file", Path: path}).String()),
		appendTo(&config, "instructions", briefing),
		within(&config, "mcp", func(servers *jsonObject) error {
			set(servers, mcpName, struct {
				Type    string   `json:"type"`
				Command []string `json:"command"`
			}{"local", l.mcp})
			return nil
		}))
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	l.env = l.env.With(variable, string(encode(config)))
	if l.conversation != "" {
		l.takeFlag("--session", "-s")
		l.dropSwitch("--continue", "-c", "--fork")
		l.prepend("--session", l.conversation)
	}
	return nil
}

func (o openCode) parse(payload []byte) (event, error) {
	e, err := o.reports.parse(payload)
	e.asking = askingInPane
	return e, err
}
