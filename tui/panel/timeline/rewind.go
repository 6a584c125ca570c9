package timeline

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/timeutil"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

const (
	// inputDelay is how long the dialog ignores keys once it shows something new.
	inputDelay = 500 * time.Millisecond
	// keyRepeat is longer than the gap between the repeats of a held key.
	keyRepeat = 100 * time.Millisecond
)

// stage is how far a rewindDialog has come.
type stage int

const (
	previewing stage = iota
	asking
	applying
	// reporting shows an error, or a result that needs more than a notice.
	reporting
)

// rewindDialog shows a dry run of a rewind, a redo or one file's restore, and then carries
// it out. As at a gate, a stray key decides nothing, and Enter and a paste are no answer.
type rewindDialog struct {
	host    panel.Host
	request api.RewindRequest
	close   func(*rewindDialog)
	dryRun  client.Watch[api.RewindRequest, api.Rewound]

	stage stage
	// result is the dry run's, and then that of the rewind itself.
	result api.Rewound
	err    error
	text   widget.Text
	// words are for the agent, and have the keyboard while editing is set.
	words         *widget.Field
	editing       bool
	acceptInputAt time.Time
}

func newRewindDialog(host panel.Host, request api.RewindRequest, onClose func(*rewindDialog)) *rewindDialog {
	d := &rewindDialog{host: host, request: request, close: onClose, words: widget.NewProseField("Say  ", "what the agent should do instead")}
	preview := request
	preview.DryRun = true
	d.dryRun = client.Watch[api.RewindRequest, api.Rewound]{
		Server: host.Server, Method: api.Rewind, Params: func() api.RewindRequest { return preview }, Then: d.showDryRun,
	}
	return d
}

func (d *rewindDialog) showDryRun(_ api.RewindRequest, result api.Rewound, err error) tea.Cmd {
	if d.stage != previewing && d.stage != asking {
		return nil
	}
	d.result = result
	d.err = err
	d.stage = asking
	if err != nil {
		d.stage = reporting
	}
	d.ignoreInputFor(inputDelay)
	return nil
}

func (d *rewindDialog) ignoringInput(now time.Time) bool { return now.Before(d.acceptInputAt) }

func (d *rewindDialog) ignoreInputFor(span time.Duration) {
	d.acceptInputAt = timeutil.Later(d.acceptInputAt, time.Now().Add(span))
}

func (d *rewindDialog) update(msg tea.Msg) tea.Cmd {
	keys := d.host.Keys()
	action := widget.Action(keys, msg)
	if d.stage == asking && d.editing {
		d.editWords(action, msg)
		return nil
	}
	if widget.Pressed(keys, inTimeline, msg) == addWords {
		action = addWords
	}
	key, _ := msg.(tea.KeyPressMsg)
	switch {
	case widget.Moves(action):
		d.text.Scroll(action)
	case action == widget.Cancel, action == widget.Accept && d.stage == reporting:
		d.close(d)
	case action == widget.Yes, action == widget.No, action == addWords:
		return d.answer(action)
	case key.Text != "":
		// The person is typing text meant for something else, and its next letter may be y.
		d.ignoreInputFor(inputDelay)
	}
	return nil
}

// answer takes a key or a click on a button, unless input is being ignored.
func (d *rewindDialog) answer(action keymap.Action) tea.Cmd {
	switch {
	case d.stage != asking:
	case d.ignoringInput(time.Now()):
		d.ignoreInputFor(keyRepeat)
	case action == widget.Yes:
		return d.apply()
	case action == addWords:
		d.editing = true
	default:
		d.close(d)
	}
	return nil
}

func (d *rewindDialog) editWords(action keymap.Action, msg tea.Msg) {
	switch action {
	case widget.Accept:
	case widget.Cancel:
		d.words.SetValue("")
	default:
		d.words.Update(msg)
		return
	}
	d.editing = false
	d.ignoreInputFor(inputDelay)
}

func (d *rewindDialog) apply() tea.Cmd {
	if why := d.host.ReadOnlyReason(); why != "" {
		d.host.Notify(why)
		return nil
	}
	d.stage = applying
	request := d.request
	request.Say = strings.TrimSpace(d.words.Value())
	return client.Await(d.host.Server(), api.Rewind, request, d.report)
}

// report always gives a notice, since the dialog or the panel may have been closed meanwhile.
func (d *rewindDialog) report(result api.Rewound, err error) tea.Cmd {
	d.stage = reporting
	d.result = result
	d.err = err
	d.text.Show(0)
	if err != nil {
		d.host.Notify(err.Error())
		return nil
	}
	notice := result.Headline() + "."
	if key := d.host.Keys().Key(redo); key != "" && !d.request.Redo {
		notice += " " + key + " in the timeline redoes it."
	}
	d.host.Notify(notice)
	if len(result.Skipped)+len(result.Notes) == 0 {
		d.close(d)
	}
	return nil
}
