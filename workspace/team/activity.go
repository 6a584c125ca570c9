package team

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unicode"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/store"
)

// maxActivityText keeps an entry to a few lines; chat and audit have the whole text.
const maxActivityText = 400

// A search parses one line in timeCheckEvery whatever it holds, to know when it has
// gone back far enough.
const timeCheckEvery = 256

func (t *Team) activity(projectID string) store.Stream[activityRecord] {
	return store.Stream[activityRecord](t.state(projectID, "activity.jsonl"))
}

// Record adds to a project's activity. It does not wait for the disk.
func (t *Team) Record(projectID string, kind api.ActivityKind, agent, text string) {
	t.recording.Lock()
	defer t.recording.Unlock()
	now := time.Now().Round(0)
	if !now.After(t.lastTime) {
		now = t.lastTime.Add(time.Nanosecond)
	}
	t.lastTime = now
	record := activityRecord{Time: now, Kind: kind, Agent: agent, Text: textfmt.Shorten(text, maxActivityText)}
	t.writeLater(func() {
		if err := t.activity(projectID).Append(record); err != nil {
			slog.Error("record activity", "err", err)
		}
		t.recorded.Raise()
		t.announce()
	})
}

// Activity returns what matches.
func (t *Team) Activity(ctx context.Context, projectID string, q api.ActivityQuery) (log api.ActivityLog, err error) {
	if q.Kind != "" && !slices.Contains(api.ActivityKinds, q.Kind) {
		return log, fmt.Errorf("there is no kind of activity named %q; the kinds are %s", q.Kind, api.ActivityKinds)
	}
	if since := time.Now().Add(-q.Within); q.Within > 0 && since.After(q.After) {
		q.After = since
	}
	for {
		changed := t.recorded.Next()
		log.Events, err = t.find(projectID, q)
		if err != nil || len(log.Events) > 0 || !q.Wait {
			return log, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return log, ctx.Err()
		}
	}
}

func (t *Team) find(projectID string, q api.ActivityQuery) ([]api.Activity, error) {
	t.awaitPending()
	events := []api.Activity{}
	text := strings.ToLower(q.Text)
	mentions := mentioning(string(q.Kind), q.Agent, q.Text)
	seen := 0
	wanted := func(line []byte) bool {
		seen++
		return seen%timeCheckEvery == 1 || mentions(line)
	}
	for event, err := range t.activity(projectID).Backward(wanted) {
		if err != nil {
			return nil, err
		}
		if !event.Time.After(q.After) || q.Limit > 0 && len(events) == q.Limit {
			break
		}
		if (q.Kind == "" || q.Kind == event.Kind) && (q.Agent == "" || q.Agent == event.Agent) && strings.Contains(strings.ToLower(event.Text), text) {
			events = append(events, api.Activity(event))
		}
	}
	slices.Reverse(events)
	return events, nil
}

// mentioning tells which lines could match, far faster than they can be parsed.
func mentioning(texts ...string) func(line []byte) bool {
	var needles [][]byte
	for _, text := range texts {
		if quoted, _ := json.Marshal(text); text != "" {
			needles = append(needles, bytes.ToLower(quoted[1:len(quoted)-1]))
		}
	}
	// Unicode's cases are slow, and matter only to a needle that is not ASCII.
	fold := bytes.ToLower
	if !bytes.ContainsFunc(bytes.Join(needles, nil), func(r rune) bool { return r > unicode.MaxASCII }) {
		fold = asciiFolder()
	}
	return func(line []byte) bool {
		line = fold(line)
		return !slices.ContainsFunc(needles, func(needle []byte) bool { return !bytes.Contains(line, needle) })
	}
}

// asciiFolder returns a function that lowers A to Z, into a buffer that it reuses.
func asciiFolder() func([]byte) []byte {
	var buffer []byte
	return func(line []byte) []byte {
		buffer = append(buffer[:0], line...)
		for i, c := range buffer {
			if c-'A' <= 'Z'-'A' {
				buffer[i] = c + 'a' - 'A'
			}
		}
		return buffer
	}
}
