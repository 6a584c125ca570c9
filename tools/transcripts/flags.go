package main

import (
	"encoding/json"
	"fmt"
	"io"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/supervisor/flags"
)

// raised is a line of the output of -flags, with enough of the turn to judge the flag by.
type raised struct {
	api.TurnFlag
	Session string        `json:"session"`
	Root    string        `json:"root"`
	Turn    int           `json:"turn"`
	Prompt  string        `json:"prompt"`
	Reply   string        `json:"reply"`
	Shown   evidence.Call `json:"shown"`
}

type flagTotals struct {
	turns, flagged int
	kinds          map[api.FlagKind]int
}

func (t flagTotals) String() string {
	return fmt.Sprintf("%d turns, %d flagged: %v", t.turns, t.flagged, t.kinds)
}

// flagAll prints the flags of every turn in which the agent did or said something.
func flagAll(in io.Reader, out io.Writer) (flagTotals, error) {
	totals := flagTotals{kinds: map[api.FlagKind]int{}}
	sessions, err := readSessions(in)
	if err != nil {
		return totals, err
	}
	encoder := json.NewEncoder(out)
	for _, s := range sessions {
		for i, turn := range s.turns {
			if len(turn.Calls) == 0 && turn.Reply == "" {
				continue
			}
			totals.turns++
			found := flags.Of(turn, s.turns[max(0, i-3):i])
			totals.flagged += min(len(found), 1)
			for _, flag := range found {
				totals.kinds[flag.Kind]++
				line := raised{TurnFlag: flag, Session: s.id, Root: s.root, Turn: turn.Number, Prompt: turn.Prompt, Reply: turn.Reply}
				if flag.Call > 0 {
					line.Shown = turn.Calls[flag.Call-1]
				}
				if err := encoder.Encode(line); err != nil {
					return totals, err
				}
			}
		}
	}
	return totals, nil
}
