package worker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"conduit/internal/api"
)

// Record is what the server has seen workers do, whatever they say of it.
type Record struct {
	// Top is the checkout that the paths of Files start from.
	Top   string
	Files []api.FileDiff
	// Calls are known only if Hooked is set.
	Calls  []api.TurnCall
	Hooked bool
}

// Record reads the turns of a card's workers, which may have been removed.
func (p *Panes) Record(ctx context.Context, ids []string) (Record, error) {
	record := Record{Hooked: p.Choice.IsAgent()}
	for _, id := range ids {
		turns, err := call(ctx, p, api.ListTurns, id)
		if err != nil {
			return Record{}, err
		}
		for _, turn := range turns {
			record.Calls = append(record.Calls, turn.Calls...)
			if turn.Rewound {
				continue
			}
			diff, err := call(ctx, p, api.ReadTurnDiff, api.TurnRef{Agent: id, Turn: turn.Number})
			if err != nil {
				return Record{}, err
			}
			record.Top = diff.Dir
			record.Files = append(record.Files, diff.Files...)
		}
	}
	return record, nil
}

// checkPanePrefix starts the name of a file in Scratch that stands for a check's pane.
const checkPanePrefix = "check-"

// Check runs the project's check in the checkout that holds dir. A check has the command
// guard of the agent that it is for, which must still run. The worker has ended, so an idle
// pane takes its place.
func (p *Panes) Check(ctx context.Context, name, dir string) (api.Check, error) {
	uncancelled := context.WithoutCancel(ctx)
	idle := []string{"/bin/sh", "-c", "echo 'The check of a card is running.'; exec cat"}
	id, err := p.start(uncancelled, api.NewAgent{Kind: exec, Name: name, Dir: dir, Args: idle}, "The project's check", p.Hello.Env)
	if err != nil {
		return api.Check{}, err
	}
	note := filepath.Join(p.Scratch, checkPanePrefix+id)
	defer os.Remove(note)
	noteErr := os.WriteFile(note, nil, 0o600)
	result, err := call(ctx, p, api.RunCheck, id)
	return result, errors.Join(err, noteErr, p.Remove(uncancelled, id))
}

// ClearScratch deletes the Scratch of a dispatcher that was killed, with its checks' panes.
func (p *Panes) ClearScratch(ctx context.Context, dir string) error {
	entries, _ := os.ReadDir(dir) // it may just have gone
	for _, entry := range entries {
		if id, isPane := strings.CutPrefix(entry.Name(), checkPanePrefix); isPane {
			if err := p.Remove(ctx, id); err != nil {
				return err
			}
		}
	}
	return os.RemoveAll(dir)
}
