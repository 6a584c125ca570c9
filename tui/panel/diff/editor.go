package diff

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/panel"
)

// edit opens the person's editor at the cursor's line, and then reads the diff again.
func (p *Panel) edit() tea.Cmd {
	path := p.view.Path()
	if path == "" || !p.require(rpc.Owner) {
		return nil
	}
	if i := p.view.current().file; i < len(p.view.diff.Files) && p.view.diff.Files[i].Change == api.FileDeleted {
		p.host.Notify("That file is deleted; " + p.host.Keys().Key(revertFile) + " puts it back.")
		return nil
	}
	line := p.view.lineToEdit()
	if p.host.Remote() {
		return p.editCopy(api.FileRef{Agent: p.agent.ID, Path: path}, line)
	}
	return panel.Edit(p.host, filepath.Join(p.view.diff.Dir, path), line, func(err error) tea.Cmd {
		read := p.reload()
		p.err = err
		return read
	})
}

// lineToEdit is the cursor's or, on the heading of a file or a hunk, its first change.
func (v *View) lineToEdit() int {
	at := v.current()
	if at.Line != "" {
		return max(cmp.Or(at.newNumber, at.Number), 1)
	}
	for _, r := range v.rows[v.cursor:] {
		if r.file == at.file && r.kind == codeRow && r.Line[0] != ' ' {
			return max(r.newNumber, 1)
		}
	}
	return 0
}

// editCopy edits a file of another machine in a folder of its own, under its own name.
func (p *Panel) editCopy(file api.FileRef, line int) tea.Cmd {
	return request(p, "Reading…", api.OpenFile, file, func(was []byte) tea.Cmd {
		if p.closed {
			return nil
		}
		dir, err := os.MkdirTemp("", "conduit-edit-")
		local := filepath.Join(dir, filepath.Base(file.Path))
		if err == nil {
			err = os.WriteFile(local, was, 0o600)
		}
		if err != nil {
			os.RemoveAll(dir)
			p.err = fmt.Errorf("making a copy to edit: %w", err)
			return nil
		}
		return panel.Edit(p.host, local, line, func(failure error) tea.Cmd {
			return p.writeBack(api.FileEdit{FileRef: file, Was: was}, local, failure)
		})
	})
}

// writeBack sends an edited copy to its machine. It deletes the copy unless that would lose the edit.
func (p *Panel) writeBack(edit api.FileEdit, local string, failure error) tea.Cmd {
	keep := func(cause error) {
		p.fail(fmt.Errorf("your edit is only in %s: %w", local, cause))
	}
	data, err := os.ReadFile(local)
	switch {
	case errors.Is(err, os.ErrNotExist), err == nil && bytes.Equal(data, edit.Was):
		os.RemoveAll(filepath.Dir(local))
		p.err = failure
		p.host.Notify("Nothing was changed.")
		return nil
	case err != nil, failure != nil:
		keep(cmp.Or(failure, err))
		return nil
	}
	edit.Data = data
	return client.Call(p.host.Server(), api.WriteFile, edit, func(_ rpc.None, err error) tea.Cmd {
		if err != nil {
			keep(err)
			return nil
		}
		os.RemoveAll(filepath.Dir(local))
		return p.reload()
	})
}
