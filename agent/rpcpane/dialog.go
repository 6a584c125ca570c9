package rpcpane

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"conduit/internal/api"
)

// dialog is an extension's question. It is open in the pane and in the decision
// queue, and the first answer wins. In the pane every answer is typed and entered,
// and none is the default, so that no stray key gives one.
type dialog struct {
	request
	question   string
	box        box
	opened     time.Time
	duringTool bool
	withdraw   context.CancelFunc
	timeout    *time.Timer
}

// dialogTimeoutMsg says that a dialog has timed out. The agent sends no event for that.
type dialogTimeoutMsg struct{ request string }

func (p *pane) openDialog(r request, text string) {
	if p.aborting {
		p.respond(r.ID, answer{Cancelled: true})
		return
	}
	d := &dialog{
		request: r, question: strings.TrimSpace(r.Title + "\n" + text),
		box: newBox(r.Placeholder), opened: time.Now(), duringTool: len(p.tools) > 0,
	}
	d.box.paste(r.Prefill)
	d.withdraw = p.requestRuling(r.ID, api.Report{Event: api.ReportQuestion, Text: d.question, Options: r.Options, WantsText: d.wantsText()})
	if r.TimeoutMS > 0 {
		d.timeout = time.AfterFunc(time.Duration(r.TimeoutMS)*time.Millisecond, func() { p.post(dialogTimeoutMsg{r.ID}) })
	}
	p.dialogs = append(p.dialogs, d)
}

func (d *dialog) wantsText() bool { return d.Method == "input" || d.Method == "editor" }

// choices returns what is offered, and what to type for each.
func (d *dialog) choices() (labels, keys []string) {
	if d.Method == "confirm" {
		return []string{"Yes", "No"}, []string{"y", "n"}
	}
	for i := range d.Options {
		keys = append(keys, strconv.Itoa(i+1))
	}
	return d.Options, keys
}

// chosen returns the choice that has been typed, by its key or in full, or -1.
func (d *dialog) chosen() int {
	typed := func(text string) bool { return text != "" && strings.EqualFold(text, strings.TrimSpace(d.box.text())) }
	labels, keys := d.choices()
	if i := slices.IndexFunc(keys, typed); i >= 0 {
		return i
	}
	return slices.IndexFunc(labels, typed)
}

// step moves the selection by typing the key of the choice that is by places away.
func (d *dialog) step(by int) {
	if _, keys := d.choices(); len(keys) > 0 {
		i := min(max(d.chosen()+by, 0), len(keys)-1)
		d.box.clear()
		d.box.paste(keys[i])
	}
}

// enter answers with what has been typed, if that is an answer.
func (p *pane) enter(d *dialog) {
	switch i := d.chosen(); {
	case d.wantsText():
		p.closeDialog(d, answer{Value: new(d.box.text())})
	case i < 0:
	case d.Method == "confirm":
		p.closeDialog(d, answer{Confirmed: new(i == 0)})
	default:
		p.closeDialog(d, answer{Value: &d.Options[i]})
	}
}

// ruleOnDialog answers a dialog with the decision queue's ruling. An error or an empty
// ruling leaves the dialog open.
func (p *pane) ruleOnDialog(r rulingMsg) {
	i := slices.IndexFunc(p.dialogs, func(d *dialog) bool { return d.ID == r.request })
	if i < 0 || r.err != nil || r.Ruling == (api.Ruling{}) {
		return
	}
	switch d := p.dialogs[i]; {
	case d.Method == "confirm":
		p.closeDialog(d, answer{Confirmed: new(r.Approved && r.Refusal == "")})
	case r.Refusal == "" && r.Answer != "":
		p.closeDialog(d, answer{Value: &r.Answer})
	default:
		p.closeDialog(d, answer{Cancelled: true})
	}
	if r.Stop {
		p.halt()
	}
}

// dropDialogs cancels the matching dialogs, and tells the agent in case it is still
// waiting.
func (p *pane) dropDialogs(match func(*dialog) bool) {
	for _, d := range slices.Clone(p.dialogs) {
		if match(d) {
			p.closeDialog(d, answer{Cancelled: true})
		}
	}
}

func (p *pane) closeDialog(d *dialog, a answer) {
	p.dialogs = slices.DeleteFunc(p.dialogs, func(other *dialog) bool { return other == d })
	d.withdraw()
	if d.timeout != nil {
		d.timeout.Stop()
	}
	p.respond(d.ID, a)
	p.add(questionText, d.question+"\n→ "+a.String())
}

func (a answer) String() string {
	switch {
	case a.Value != nil:
		return cmp.Or(*a.Value, "(nothing)")
	case a.Confirmed == nil:
		return "(not answered)"
	case *a.Confirmed:
		return "Yes"
	}
	return "No"
}
