// Package flags is what a person can do about a flag. The timeline and the list of needs share it.
package flags

import (
	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

const onFlag keymap.Mode = "flag"

// The actions on a flag.
const (
	EvidenceAction keymap.Action = "flag-evidence"
	MessageAction  keymap.Action = "flag-message"
	RewindAction   keymap.Action = "flag-rewind"
	DismissAction  keymap.Action = "flag-dismiss"
)

// Keys are the default keys. A panel's own keys come before them.
var Keys = keymap.Section{Title: "On a flag", Mode: onFlag, Bindings: []keymap.Binding{
	keymap.Bind(EvidenceAction, "e", "its evidence; again for the next", ""),
	keymap.Bind(MessageAction, "m", "edit and send its message, or answer", ""),
	keymap.Bind(RewindAction, "r", "rewind to before its turn, after asking", ""),
	keymap.Bind(DismissAction, "x", "dismiss it", ""),
}}

// Pressed returns what a message means on a flag, or "".
func Pressed(keys *keymap.Map, msg tea.Msg) keymap.Action { return widget.Pressed(keys, onFlag, msg) }

// MessageHint is the hint for MessageAction.
func MessageHint(keys *keymap.Map, flag api.TurnFlag) keymap.Hint {
	if flag.Kind == api.FlagQuestion {
		return keys.Hint(MessageAction, "answer")
	}
	return keys.Hint(MessageAction, "message")
}

// Dismiss takes an agent's flag off.
func Dismiss(host panel.Host, agent api.Agent) tea.Cmd {
	if why := host.ReadOnlyReason(); why != "" {
		host.Notify(why)
		return nil
	}
	return client.Call(host.Server(), api.DismissFlag, agent.ID, func(_ rpc.None, err error) tea.Cmd {
		if err != nil {
			host.Notify(err.Error())
			return nil
		}
		host.Notify("Dismissed the flag on " + host.Qualify(agent.Name) + ".")
		return nil
	})
}
