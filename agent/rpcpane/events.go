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

// turn is the state of the agent's work on one prompt.
type turn struct {
	running, aborting bool
	// halted refuses every call until the model is given the next prompt.
	halted bool
	// allowed are the calls that the gate has let run, and that have not ended.
	allowed []api.Report
	// activity names work between turns, such as "compacting".
	activity string
	// unreportedTurns counts the turns that have ended and are not yet reported. The wait
	// also covers a retry, which is announced just after the end of a failed turn.
	unreportedTurns int
	outcome         tea.ProgramState
	reply           string
	// reason is why the turn failed.
	reason string
}

// replyReportedMsg says that the end of a turn has been reported to the server.
type replyReportedMsg struct{}

func (t *turn) busy() bool { return t.running || t.activity != "" || t.unreportedTurns > 0 }

// abort ends the turn, and whatever it was waiting for.
func (p *pane) abort() {
	if !p.aborting && (p.running || p.activity != "" || p.prompting) {
		p.aborting = true
		p.send(command{Type: "abort"})
	}
	p.dropRequests()
}

// handleEvent applies an event from the agent. Unknown types are ignored.
func (p *pane) handleEvent(e event) {
	switch e.Type {
	case "response":
		p.handleResponse(e)
	case "extension_ui_request":
		p.handleRequest(e.request, e.Message.text())
	case "extension_error":
		p.add(failure, e.ExtensionPath+": "+e.Error)
	case "agent_start":
		p.running = true
		p.activity = ""
		p.outcome = tea.ProgramStateDone
		p.reply = ""
	case "agent_end":
		if !p.current {
			p.endTurn()
		}
	case "agent_settled": // a retry or a queued message may follow an agent_end
		if p.current && p.running {
			p.endTurn()
		}
	case "message_start":
		if p.halted && e.Message.Role == "assistant" {
			p.halt() // a call that ran beside the rejected one has kept the turn going
		}
	case "message_update":
		switch e.Update.Type {
		case "text_delta":
			p.stream(replyText, e.Update.Delta)
		case "thinking_delta":
			p.stream(thinkingText, e.Update.Delta)
		case "text_end", "thinking_end":
			p.endStream()
		}
	case "message_end":
		p.handleMessage(e.Message)
	case "tool_execution_start":
		p.startTool(e.ToolCallID, e.ToolName, e.Args)
	case "tool_execution_update":
		p.updateTool(e.ToolCallID, e.PartialResult.text())
	case "tool_execution_end":
		p.endTool(e.ToolCallID, e.Result.text(), e.IsError)
		p.reportResult(e.ToolCallID, e.Result.text(), e.IsError)
		p.dropHolds(func(h hold) bool { return h.call.Call == e.ToolCallID })
		p.dropDialogs(func(d *dialog) bool { return d.duringTool && len(p.tools) == 0 })
	case "queue_update":
		p.queued = slices.Concat(e.Steering, e.FollowUp)
	case "compaction_start":
		p.activity = "compacting"
	case "auto_retry_start":
		p.activity = "waiting to retry"
	case "compaction_end", "auto_retry_end":
		p.activity = ""
	}
}

func (p *pane) handleMessage(m message) {
	p.endMessage(m)
	if m.Role == "user" {
		p.halted = false
		if len(p.queued) == 0 {
			p.sendReport(api.Report{Event: api.ReportRead})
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
	p.failUnfinishedCalls()
	p.finishOpen()
	if p.aborting || p.halted || p.outcome == tea.ProgramStateIdle {
		p.outcome = tea.ProgramStateIdle
		p.add(note, "Interrupted.")
	}
	p.running = false
	p.halted = false
	p.unreportedTurns++
	p.send(command{Type: "get_session_stats"})
}

func (p *pane) handleResponse(e event) {
	switch e.Command {
	case "get_state":
		p.handleState(e.Data)
	case "get_messages":
		for _, m := range e.Data.Messages[max(len(e.Data.Messages)-maxReplayed, 0):] {
			p.endMessage(m)
		}
		p.add(note, "Resumed this conversation.")
		p.ready = !p.restarting
	case "get_session_stats":
		p.usage = e.Data.usage()
		p.sendReport(api.Report{Event: api.ReportReply, Text: p.reply, Usage: p.usage})
		p.reports.after(func() { p.post(replyReportedMsg{}) })
	case "abort":
		p.aborting = p.restarting
	case "prompt":
		p.handlePromptResponse(e)
	}
}

func (p *pane) handleState(state data) {
	p.model = state.Model.ID
	p.conversation = state.SessionFile
	switch {
	case p.ready, p.restarting:
	case p.wasGuarded && !p.guarded:
		// Stop the agent, or the server would still show it as hook-guarded.
		p.err = fmt.Errorf("%s no longer loads Conduit's gate; `conduit restart` runs it screen-guarded", p.name)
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

func (p *pane) handlePromptResponse(e event) {
	if !p.prompting {
		return
	}
	text := p.prompts[0]
	p.prompts = p.prompts[1:]
	p.prompting = false
	if e.Success {
		p.sendReport(api.Report{Event: api.ReportPrompt, Text: text, Conversation: p.conversation})
		return
	}
	p.add(prompt, text)
	p.add(failure, "Not accepted: "+e.Error)
	p.outcome = tea.ProgramStateError
	p.reason = e.Error
}

func (p *pane) handleRequest(r request, text string) {
	switch r.Method {
	case "confirm", "select", "input", "editor":
		if r.Title == gateChannel {
			p.holdCall(r)
		} else {
			p.openDialog(r, text)
		}
	case "notify":
		p.notice = text
		p.add(cmp.Or(map[string]passageKind{"warning": warning, "error": failure}[r.NotifyType], note), text)
	case "setStatus":
		if r.StatusKey == gateChannel {
			p.gateLoaded(r.StatusText)
		} else {
			p.statuses.set(r.StatusKey, r.StatusText)
		}
	case "setTitle":
		p.title = r.Title
	case "setWidget":
		p.widgets.set(r.WidgetKey, r.WidgetLines...)
	}
}
