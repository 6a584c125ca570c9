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
	piKind    = rpcKind("pi", "pi", "npm install -g @earendil-works/pi-coding-agent", "0.74.0", Modes{api.NeverAsk: {}}) // it has no other
	elyraKind = rpcKind("elyra", elyraTitle, "npm install -g @elyracode/coding-agent", "", nil)
)

func rpcKind(name, title, install string, oldest Version, modes Modes) Kind {
	return Kind{
		Name: name, Title: title, Binary: name, Install: install, Modes: modes, Versions: Versions{Oldest: oldest},
		Adapter: rpcMode{title: title}, InterruptKeys: []string{"Escape"},
		Pastes: true, QuickEnter: true, OwnsTurn: true, Native: true, TakesEarly: true,
		Syntax: Syntax{
			switches: strings.Fields(`-c --continue -r --resume --offline --verbose --no-session -nt --no-tools -nbt --no-builtin-tools
				-ne --no-extensions -ns --no-skills -np --no-prompt-templates --no-themes -nc --no-context-files
				--no-mcp -a --approve -na --no-approve`),
			resumes: strings.Fields(`-c --continue -r --resume --session --session-id --fork`), bareIsPrompt: true,
		},
		NoSession: strings.Fields(`install remove uninstall update list config auth mcp -p --print --mode --list-models --export`),
	}
}

// rpcMode puts Conduit's own pane program between the terminal and the agent. Being
// an ordinary process in an ordinary pane, it outlives the server like any other.
type rpcMode struct {
	title string
}

var piTools = tools{
	"bash":       shellTool(""),
	"powershell": powerShellTool,
	"write":      fileTool("path"),
	"edit":       fileTool("path"),
}.withNonWriting(mcpName+"_", "read grep find ls").withNonWriting("mcp__"+mcpName+"__", "tool_search")

func (r rpcMode) Inject(l *Launch) error {
	if l.Conversation != "" {
		l.TakeFlag("--session", "--session-id", "--fork")
		l.dropSwitch("--continue", "-c", "--resume", "-r")
	}
	isElyra := r.title == elyraTitle
	if isElyra {
		if err := addElyraServer(l); err != nil {
			return err
		}
	} else {
		l.Env = l.Env.With("CONDUIT_PI_MCP", string(encode(mcpServer{Command: l.MCP[0], Args: l.MCP[1:]}))) // for the gate extension
	}
	// pi's flags and settings can switch MCP off, so it is told of the team's commands too.
	l.Prepend("--append-system-prompt", l.Briefing(isElyra))
	own := []string{"--title", r.title, "--scratch", l.Scratch, "--conversation", l.Conversation, "--", l.Path}
	l.Path = l.Hook[0]
	l.Args = slices.Concat([]string{RPCPaneCommand}, l.Hook[2:], own, l.Args)
	return nil
}

func addElyraServer(l *Launch) error {
	const variable = "ELYRA_MCP_SERVERS"
	settings, err := parseObject([]byte(l.Env.Get(variable)))
	err = errors.Join(err, l.addMCPServer(&settings, mcpServer{DirectTools: true}))
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	l.Env = l.Env.With(variable, string(encode(settings)))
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
