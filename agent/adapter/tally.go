package adapter

import (
	"fmt"
	"time"

	"conduit/internal/api"
)

// Tally is a transcript's usage, as far as it has been read.
type Tally struct {
	// messages has the tokens by message, since a transcript may repeat one.
	messages map[string]tokens
	limits   []api.Limit
}

type tokens struct{ input, output int64 }

// NewTally returns an empty tally.
func NewTally() *Tally { return &Tally{messages: map[string]tokens{}} }

// Usage leaves the tokens unknown until a message has been counted.
func (t *Tally) Usage() api.Usage {
	used := api.Usage{Limits: t.limits}
	if len(t.messages) == 0 {
		return used
	}
	var sum tokens
	for _, message := range t.messages {
		sum.input += message.input
		sum.output += message.output
	}
	used.InputTokens = &sum.input
	used.OutputTokens = &sum.output
	return used
}

const minutesInWeek = 7 * 24 * 60

// limit names a window by its length, since an account may have either or both.
func limit(minutes int, percent, resetsAt float64) api.Limit {
	l := api.Limit{Window: fmt.Sprint(minutes, "m"), UsedPercent: percent}
	switch {
	case minutes == minutesInWeek:
		l.Window = "weekly"
	case minutes%(24*60) == 0:
		l.Window = fmt.Sprint(minutes/(24*60), "d")
	case minutes%60 == 0:
		l.Window = fmt.Sprint(minutes/60, "h")
	}
	if resetsAt > 0 {
		l.Resets = time.Unix(int64(resetsAt), 0).UTC()
	}
	return l
}
