package adapter

import (
	"encoding/json"

	"conduit/agent/status"
	"conduit/internal/api"
)

// parseReport reads the payload of code that Conduit itself puts in or around an agent.
func parseReport(payload []byte, known tools) (Event, error) {
	var r api.Report
	if err := json.Unmarshal(payload, &r); err != nil {
		return Event{}, err
	}
	call := known.read(r.Tool, r.Input, r.Dir)
	call.ID = r.Call
	return Event{
		Kind:         EventKind(r.Event),
		Text:         r.Text,
		Conversation: r.Conversation,
		Call:         call,
		Failed:       r.Failed,
		Question:     Question{Text: r.Text, Options: r.Options, Multiple: r.Multiple, WantsText: r.WantsText},
		State:        status.Activity(r.State),
		Error:        r.Error,
		Usage:        r.Usage,
		Hooked:       r.Event == api.ReportStatus || r.Event == api.ReportTool,
	}, nil
}
