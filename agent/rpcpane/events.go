package rpcpane

import (
	"cmp"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
)

// maxReplayed is how many messages of a resumed conversation are shown again.
const maxReplayed = 40

// turn is how the agent's work on a prompt is going.
type turn struct {
	running, aborting bool
	// halted refuses every call until the model is given the next prompt.
	halted bool
	// chore is work between turns, such as "compacting".
	chore string
	// closing counts the turns that have ended and are not yet reported. The wait
	// also covers a retry, which is announced just after the end of a failed turn.
	closing int
	outcome tea.ProgramState
	reply   string
	// reason is why the turn failed.
	reason string
}

// replied follows the report of a turn's end.
type replied struct{}

func (t *turn) busy() bool { return t.running || t.chore != "" || t.closing > 0 }

// abort ends the turn, and whatever it was waiting for.
func (p *pane) abort() {
	if !p.aborting && (p.running || p.chore != "" || p.prompting) {
		p.aborting = true
		p.send(command{Type: "abort"})
	}
	p.dropRequests()
}

// hear takes in an event. One of an unknown type is ignored.
func (p *pane) hear(e event) {
	switch e.Type {
	case "response":
		p.hearResponse(e)
	case "extension_ui_request":
		p.hearRequest(e.request, e.Message.text())
	case "extension_error":
		p.add(failure, e.ExtensionPath+": "+e.Error)
	case "agent_start":
		p.running = true
		p.chore = ""
		p.outcome = tea.ProgramStateDone
		p.reply = ""
	case "agent_end":
		p.endTurn()
	case "message_update":
		switch e.Update.Type {
		case "text_delta":
			p.stream(speech, e.Update.Delta)
		case "thinking_delta":
			p.stream(thought, e.Update.Delta)
		case "text_end", "thinking_end":
			p.endStream()
		}
	case "message_end":
		p.hearMessage(e.Message)
	case "tool_execution_start":
		p.startTool(e.ToolCallID, e.ToolName, e.Args)
	case "tool_execution_update":
		p.updateTool(e.ToolCallID, e.PartialResult.text())
	case "tool_execution_end":
		p.endTool(e.ToolCallID, e.Result.text(), e.IsError)
		p.dropHolds(func(h hold) bool { return h.toolCall == e.ToolCallID })
		p.dropDialogs(func(d *dialog) bool { return d.duringTool && len(p.tools) == 0 })
	case "queue_update":
		p.queued = slices.Concat(e.Steering, e.FollowUp)
	case "compaction_start":
		p.chore = "compacting"
	case "auto_retry_start":
		p.chore = "waiting to retry"
	case "compaction_end", "auto_retry_end":
		p.chore = ""
	}
}

func (p *pane) hearMessage(m message) {
	p.endMessage(m)
	if m.Role == "user" {
		p.halted = false
		if len(p.queued) == 0 {
			p.tell(api.Report{Event: api.ReportRead})
		}
	}
	if m.Role != "assistant" {
		return
	}
	p.reply = cmp.Or(m.text(), p.reply)
	switch {
	case m.StopReason == "aborted":
		p.outcome = tea.ProgramStateIdle
	case m.StopReason == "error" && !p.aborting:
		p.outcome = tea.ProgramStateError
		p.reason = cmp.Or(m.ErrorMessage, "The model failed.")
		p.add(failure, p.reason)
	case m.StopReason == "length":
		p.add(warning, "The reply was cut off at the model's limit.")
	}
}

func (p *pane) endTurn() {
	p.dropRequests()
	p.settle()
	if p.aborting || p.outcome == tea.ProgramStateIdle {
		p.outcome = tea.ProgramStateIdle
		p.add(note, "Interrupted.")
	}
	p.running = false
	p.halted = false
	p.closing++
	p.send(command{Type: "get_session_stats"})
}

func (p *pane) hearResponse(e event) {
	switch e.Command {
	case "get_state":
		p.hearState(e.Data)
	case "get_messages":
		for _, m := range e.Data.Messages[max(len(e.Data.Messages)-maxReplayed, 0):] {
			p.endMessage(m)
		}
		p.add(note, "Resumed this conversation.")
		p.ready = !p.restarting
	case "get_session_stats":
		p.usage = e.Data.usage()
		p.tell(api.Report{Event: api.ReportReply, Text: p.reply, Usage: p.usage})
		p.reports.after(func() { p.post(replied{}) })
	case "abort":
		p.aborting = p.restarting
	case "prompt":
		p.hearVerdictOnPrompt(e)
	}
}

func (p *pane) hearState(state data) {
	p.model = state.Model.ID
	p.conversation = state.SessionFile
	switch {
	case p.ready, p.restarting:
	case p.wasGuarded && !p.guarded:
		// The server would go on calling it guarded.
		p.failure = fmt.Errorf("%s no longer loads Conduit's gate; `conduit restart` runs it screen-guarded", p.name)
		p.agent.stop()
	case !p.guarded:
		// Nothing is replayed: the screen guard would take old commands for new.
		p.add(warning, p.name+" has not loaded Conduit's gate, so tool calls are not held before they run.")
		p.ready = true
	case state.MessageCount > 0 && !p.restarted:
		p.send(command{Type: "get_messages"})
	default:
		p.ready = true
	}
}

func (p *pane) hearVerdictOnPrompt(e event) {
	if !p.prompting {
		return
	}
	text := p.prompts[0]
	p.prompts = p.prompts[1:]
	p.prompting = false
	if e.Success {
		p.tell(api.Report{Event: api.ReportPrompt, Text: text, Conversation: p.conversation})
		return
	}
	p.add(prompt, text)
	p.add(failure, "Not accepted: "+e.Error)
	p.outcome = tea.ProgramStateError
	p.reason = e.Error
}

func (p *pane) hearRequest(r request, words string) {
	switch r.Method {
	case "confirm", "select", "input", "editor":
		if r.Title == gateChannel {
			p.holdCall(r)
		} else {
			p.openDialog(r, words)
		}
	case "notify":
		p.notice = words
		p.add(cmp.Or(map[string]voice{"warning": warning, "error": failure}[r.NotifyType], note), words)
	case "setStatus":
		if r.StatusKey == gateChannel {
			p.gateLoaded()
		} else {
			p.statuses.set(r.StatusKey, r.StatusText)
		}
	case "setTitle":
		p.title = r.Title
	case "setWidget":
		p.widgets.set(r.WidgetKey, r.WidgetLines...)
	}
}
