package panel

import (
	tea "charm.land/bubbletea/v2"

	"conduit/internal/editor"
)

// Edit opens the person's editor on a file of this machine, at a line unless that is 0.
func Edit(host Host, file string, line int, then func(error) tea.Cmd) tea.Cmd {
	return host.ExecProcess(editor.Command(file, line), func(err error) tea.Cmd { return then(editor.Explain(err)) })
}
