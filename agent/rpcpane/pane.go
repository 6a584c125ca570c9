package rpcpane

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
)

// agent controls the agent's process. No method blocks.
type agent interface {
	write(lines []byte)
	// closeInput closes its input, which asks it to exit.
	closeInput()
	stop()
}

// pane is the Bubble Tea model.
type pane struct {
	ctx     context.Context
	name    string
	start   func(conversation string) (agent, error)
	report  func(context.Context, api.Report) (api.Ruling, error)
	reports jobQueue
	// post hands Update a message from another goroutine.
	post func(tea.Msg)

	run
	// conversation is the session's file. Unlike its ID, that can be resumed before
	// the model's first reply has been saved.
	conversation string
	usage        *api.Usage
	// prompts have been entered and not yet accepted.
	prompts []string
	// restarted is set from the second run on, and wasGuarded if an earlier one was.
	restarted, wasGuarded bool

	transcript
	box       box
	height    int
	announced tea.ProgramState
	// flushing is set while output is on its way to the terminal.
	flushing bool
	quitting bool
	err      error
}

// run is the state of one process of the agent. A restart resets it.
type run struct {
	agent  agent
	outbox []byte
	model  string

	ready, guarded, restarting bool
	// current means that the gate extension has said gateCurrent.
	current bool
	// prompting means that the first of the prompts has been sent.
	prompting bool
	turn
	// queued are messages that the agent has accepted and not yet read.
	queued  []string
	holds   []hold
	dialogs []*dialog
	extensionText
}

// maxReason bounds the reason for a failure in a status report, in characters.
const maxReason = 1000

// flushedMsg says that a batch of output has reached the terminal.
type flushedMsg struct{}

func newPane(ctx context.Context, o Options, post func(tea.Msg), start func(string) (agent, error)) *pane {
	return &pane{ctx: ctx, name: o.Title, conversation: o.Conversation, report: o.Report, post: post, start: start, box: newBox("")}
}

func (p *pane) launch() error {
	agent, err := p.start(p.conversation)
	if err != nil {
		return err
	}
	p.run = run{agent: agent, turn: turn{outcome: tea.ProgramStateIdle}}
	p.send(command{Type: "get_state"}) // the agent says nothing until asked; the response shows that it is ready
	p.flushOutbox()
	return nil
}

func (p *pane) Init() tea.Cmd { return nil }

func (p *pane) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.width, p.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		p.press(msg)
	case tea.PasteMsg:
		p.paste(msg.Content)
	case event:
		p.handleEvent(msg)
	case strayLine:
		p.add(strayText, string(msg))
	case rulingMsg:
		p.ruleOnCall(msg)
		p.ruleOnDialog(msg)
	case dialogTimeoutMsg:
		p.dropDialogs(func(d *dialog) bool { return d.ID == msg.request })
	case replyReportedMsg:
		p.unreportedTurns = max(p.unreportedTurns-1, 0)
	case exitMsg:
		p.exited(msg.code)
	case flushedMsg:
		p.flushing = false
	}
	p.sendPrompt()
	p.flushOutbox()
	p.focusedBox().fit(p.width, p.height)
	return p, p.flushOutput()
}

func (p *pane) send(c command) {
	line, _ := json.Marshal(c) // it holds only strings and bools
	p.outbox = append(append(p.outbox, line...), '\n')
}

func (p *pane) respond(request string, a answer) {
	p.send(command{Type: "extension_ui_response", ID: request, answer: a})
}

// flushOutbox writes once, so that the agent cannot call its model between a
// refusal and the abort that goes with it.
func (p *pane) flushOutbox() {
	if len(p.outbox) > 0 {
		p.agent.write(p.outbox)
		p.outbox = nil
	}
}

// sendPrompt sends one prompt at a time, since two that reach an idle agent both
// try to start a turn, and none into a turn that is being aborted.
func (p *pane) sendPrompt() {
	if len(p.prompts) > 0 && p.ready && !p.prompting && !p.aborting {
		p.prompting = true
		p.send(command{Type: "prompt", Message: p.prompts[0], StreamingBehavior: "steer"})
	}
}

// flushOutput prints finished lines and then the state, so that whoever sees the
// state also sees the text. Commands run in any order, so one batch goes at a time.
func (p *pane) flushOutput() tea.Cmd {
	if p.flushing || p.width == 0 && !p.quitting {
		return nil
	}
	var batch []tea.Cmd
	text := p.takeFinished()
	if text != "" {
		batch = append(batch, tea.Println(text))
	}
	if state := p.state(); state != p.announced && state != "" {
		p.announced = state
		record := "state=" + string(state)
		if state == tea.ProgramStateError {
			record += ":msg=" + base64.StdEncoding.EncodeToString([]byte(textfmt.Shorten(p.reason, maxReason)))
		}
		batch = append(batch, tea.Raw("\x1b]7501;"+record+"\x1b\\"))
	}
	switch {
	case p.quitting:
		batch = append(batch, tea.Quit)
	case len(batch) == 0:
		return nil
	default:
		batch = append(batch, func() tea.Msg { return flushedMsg{} })
	}
	p.flushing = true
	return tea.Sequence(batch...)
}

// state returns the state to announce, or "" while starting and after the exit.
func (p *pane) state() tea.ProgramState {
	switch {
	case p.quitting:
		return ""
	case len(p.dialogs) > 0:
		return tea.ProgramStateBlocked
	case p.restarting, p.restarted && !p.ready, p.busy():
		return tea.ProgramStateWorking
	case !p.ready:
		return ""
	}
	return p.outcome
}

func (p *pane) restart() {
	p.prompts = append(p.queued, p.prompts...) // the next process has to be given them again
	p.queued = nil
	p.abort()
	p.restarting = true
	p.ready = false
	p.agent.stop()
}

func (p *pane) exited(code int) {
	p.dropRequests()
	p.failUnfinishedCalls()
	p.finishOpen()
	if p.restarting && p.err == nil {
		p.restarted = true
		p.wasGuarded = p.guarded || p.wasGuarded
		p.err = p.launch()
		if p.err == nil {
			p.add(note, "Restarted "+p.name+".")
			return
		}
	}
	for _, text := range append(p.prompts, p.box.text()) {
		if text != "" {
			p.add(warning, "Not sent: "+text)
		}
	}
	if code != 0 {
		p.add(failure, fmt.Sprintf("%s exited with status %d.", p.name, code))
	}
	p.quitting = true
}
