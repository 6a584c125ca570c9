package adapter

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/internal/api"
)

// RPCPaneCommand is the hidden command that draws the pane of an agent in RPC mode.
const RPCPaneCommand = "rpc-pane"

const elyraTitle = "Elyra"

var (
	piKind    = rpcKind("pi", "pi", "npm install -g @mariozechner/pi-coding-agent", Modes{api.NeverAsk: {}}) // it has no other
	elyraKind = rpcKind("elyra", elyraTitle, "npm install -g @elyracode/coding-agent", nil)
)

func rpcKind(name, title, install string, modes Modes) Kind {
	return Kind{
		Name: name, Title: title, Binary: name, Install: install, Modes: modes,
		Adapter: rpcMode{title: title}, InterruptKeys: []string{"Escape"},
		Pastes: true, QuickEnter: true, OwnsTurn: true, Native: true, TakesEarly: true,
		Syntax: Syntax{
			switches: strings.Fields(`-c --continue -r --resume --offline --verbose --no-session -nt --no-tools -nbt --no-builtin-tools
				-ne --no-extensions -ns --no-skills -np --no-prompt-templates --no-themes -nc --no-context-files`),
			resumes: strings.Fields(`-c --continue -r --resume --session --fork`), bareIsPrompt: true,
		},
		NoSession: []string{"install", "remove", "update", "list", "config", "-p", "--print", "--mode", "--list-models", "--export"},
	}
}

// rpcMode puts Conduit's own pane program between the terminal and the agent. Being
// an ordinary process in an ordinary pane, it outlives the server like any other.
type rpcMode struct {
	title string
}

var piTools = tools{
	"bash":  shellTool(""),
	"write": fileTool("path"),
	"edit":  fileTool("path"),
}.withNonWriting(mcpName+"_", "read grep find ls")

func (r rpcMode) Inject(l *Launch) error {
	if l.Conversation != "" {
		l.TakeFlag("--session", "--fork")
		l.dropSwitch("--continue", "-c", "--resume", "-r")
	}
	// pi has no MCP. Elyra reads its servers from a variable.
	const variable = "ELYRA_MCP_SERVERS"
	hasMCP := r.title == elyraTitle
	if hasMCP {
		servers, err := parseObject([]byte(l.Env.Get(variable)))
		err = errors.Join(err, l.addMCPServer(&servers, false))
		if err != nil {
			return fmt.Errorf("%s: %w", variable, err)
		}
		l.Env = l.Env.With(variable, string(encode(servers)))
	}
	l.Prepend("--append-system-prompt", l.Briefing(hasMCP))
	own := []string{"--title", r.title, "--scratch", l.Scratch, "--conversation", l.Conversation, "--", l.Path}
	l.Path = l.Hook[0]
	l.Args = slices.Concat([]string{RPCPaneCommand}, l.Hook[2:], own, l.Args)
	return nil
}

func (rpcMode) Parse(payload []byte) (Event, error) {
	e, err := parseReport(payload, piTools)
	for i, path := range e.Call.Writes {
		e.Call.Writes[i] = strings.TrimPrefix(path, "@") // pi takes @path for the same file
	}
	return e, err
}

func (rpcMode) Reply(_ Event, r api.Ruling) string { return string(encode(r)) }
