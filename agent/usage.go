package agent

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"conduit/internal/api"
)

// A counter is a protocol whose agent writes its token counts to a transcript.
type counter interface {
	count(line []byte, t *tally)
}

type tokens struct{ input, output int64 }

// tally is a transcript as far as it has been read. Its lock comes before the agent's.
type tally struct {
	mu       sync.Mutex
	path     string
	offset   int64
	messages map[string]tokens
	limits   []api.Limit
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

func (a *Agent) heardUsage(e event) {
	if e.transcript != "" && e.transcript != a.Transcript {
		a.Transcript, a.unsaved = e.transcript, true
	}
	if e.Usage != nil {
		a.addUsage(*e.Usage)
	}
}

// addUsage keeps what is known of that which news leaves out. It is saved with the
// next change of state.
func (a *Agent) addUsage(news api.Usage) {
	before := a.Used
	a.Used.InputTokens = cmp.Or(news.InputTokens, a.Used.InputTokens)
	a.Used.OutputTokens = cmp.Or(news.OutputTokens, a.Used.OutputTokens)
	a.Used.CostUSD = cmp.Or(news.CostUSD, a.Used.CostUSD)
	if news.Limits != nil {
		a.Used.Limits = news.Limits
	}
	if !reflect.DeepEqual(before, a.Used) {
		a.fleet.Changed.Raise()
	}
}

func (a *Agent) limited() bool {
	return slices.ContainsFunc(a.Used.Limits, func(l api.Limit) bool {
		return l.UsedPercent >= 100 && (l.Resets.IsZero() || !a.elapsed(l.Resets, 0))
	})
}

// Usage returns what the agent has reported using, from its hook and its
// transcript. Its login is never read.
func (a *Agent) Usage() api.AgentUsage {
	a.tally.mu.Lock()
	defer a.tally.mu.Unlock()
	a.mu.Lock()
	counter, counts := a.kind.protocol.(counter)
	path := a.Transcript
	a.mu.Unlock()
	var news api.Usage
	if counts {
		news = a.tally.read(path, counter)
	}

	defer a.edit()()
	a.addUsage(news)
	used := a.Used
	used.Limits = append([]api.Limit{}, used.Limits...)
	return api.AgentUsage{Agent: a.Name, Project: a.project().Name, Kind: a.kind.Name, Usage: used, Limited: a.limited()}
}

func (t *tally) read(path string, c counter) (used api.Usage) {
	if path != t.path {
		t.path, t.offset, t.messages, t.limits = path, 0, map[string]tokens{}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return used
	}
	defer file.Close()
	if _, err := file.Seek(t.offset, io.SeekStart); err != nil {
		return used
	}
	lines := bufio.NewReader(file)
	for line, err := lines.ReadBytes('\n'); err == nil; line, err = lines.ReadBytes('\n') {
		t.offset += int64(len(line))
		c.count(line, t)
	}
	if used.Limits = t.limits; len(t.messages) > 0 {
		used.InputTokens, used.OutputTokens = new(int64), new(int64)
		for _, message := range t.messages {
			*used.InputTokens += message.input
			*used.OutputTokens += message.output
		}
	}
	return used
}
