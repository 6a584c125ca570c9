package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// RPCPaneCommand is the hidden command that draws the pane of an agent in RPC mode.
const RPCPaneCommand = "rpc-pane"

const elyraTitle = "Elyra"

var (
	piKind    = rpcKind("pi", "pi", "npm install -g @mariozechner/pi-coding-agent")
	elyraKind = rpcKind("elyra", elyraTitle, "npm install -g @elyracode/coding-agent")
)

func rpcKind(name, title, install string) Kind {
	return Kind{
		Name: name, Title: title, Binary: name, Install: install,
		protocol: rpcMode{title: title}, interrupt: []string{"Escape"},
		pastes: true, quickEnter: true, ownsTurn: true, native: true, takesEarly: true,
		syntax: syntax{
			switches: strings.Fields(`-c --continue -r --resume --offline --verbose --no-session -nt --no-tools -nbt --no-builtin-tools
				-ne --no-extensions -ns --no-skills -np --no-prompt-templates --no-themes -nc --no-context-files`),
			resumes: strings.Fields(`-c --continue -r --resume --session --fork`), bareIsPrompt: true,
		},
		asIs: []string{"install", "remove", "update", "list", "config", "-p", "--print", "--mode", "--list-models", "--export"},
	}
}

// rpcMode puts Conduit's own pane program between the terminal and the agent. Being
// an ordinary process in an ordinary pane, it outlives the server like any other.
type rpcMode struct {
	reports
	title string
}

func (r rpcMode) inject(l *launch) error {
	if l.conversation != "" {
		l.takeFlag("--session", "--fork")
		l.dropSwitch("--continue", "-c", "--resume", "-r")
	}
	// pi has no MCP. Elyra reads its servers from a variable.
	const variable = "ELYRA_MCP_SERVERS"
	hasMCP := r.title == elyraTitle
	if hasMCP {
		servers, err := parseObject([]byte(l.env.Get(variable)))
		if err = errors.Join(err, l.addMCPServer(&servers, false)); err != nil {
			return fmt.Errorf("%s: %w", variable, err)
		}
		l.env = l.env.With(variable, string(encode(servers)))
	}
	l.prepend("--append-system-prompt", l.briefing(hasMCP))
	own := []string{"--title", r.title, "--scratch", l.scratch, "--conversation", l.conversation, "--", l.path}
	l.path, l.args = l.hook[0], slices.Concat([]string{RPCPaneCommand}, l.hook[2:], own, l.args)
	return nil
}
