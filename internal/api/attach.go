package api

import (
	"encoding/json"
	"time"

	"conduit/internal/rpc"
)

// Methods of an attached terminal.
const (
	// Attach opens the caller's project and starts the events below.
	Attach rpc.Method[Attachment, Attached] = "attach"
	// Scrollback returns an agent's history and screen at the pane's width.
	Scrollback rpc.Method[string, []HistoryRow] = "scrollback"
	// WantsColors reports whether no terminal has been asked for its colours yet. It and
	// OfferColors are for a client that starts agents without attaching.
	WantsColors rpc.Method[rpc.None, bool] = "wants-colors"
	// OfferColors is SetColors. The colours are empty if the terminal did not tell.
	OfferColors rpc.Method[Colors, rpc.None] = "offer-colors"
)

// Notifications from an attached terminal. What is refused comes back as a Notice.
const (
	// Show replaces the set of panes that the client is sent frames of.
	Show rpc.Notification[View] = "show"
	// Type is input for a pane. It makes this the client that panes take their
	// size from, as Show does.
	Type rpc.Notification[Input] = "type"
	// Arrange stores an arrangement, to be returned by a later Attach.
	Arrange rpc.Notification[Arrangement] = "arrange"
	// SetColors says what programs that ask for the terminal's colours are told.
	SetColors rpc.Notification[Colors] = "colors"
)

// Events for an attached terminal.
const (
	// WorldChanged carries the latest World; those in between may be skipped.
	WorldChanged rpc.Event[World] = "world"
	// Painted carries a change to a shown pane. None is skipped, but a slow
	// client gets one large change in place of many small ones.
	Painted rpc.Event[Frame] = "frame"
	// Noticed carries something to show briefly. It is dropped for a stalled client.
	Noticed rpc.Event[Notice] = "notice"
	// Used carries when, by the server's clock, the client became the one last used.
	Used rpc.Event[time.Time] = "used"
)

// Attachment asks to attach.
type Attachment struct {
	// Agent, if set, is the agent to open at, in place of the caller's project.
	Agent string `json:"agent,omitempty"`
	// NoProject means that the client's directory is on another machine, so no project is
	// opened here.
	NoProject bool `json:"aside,omitempty"`
	// Reconnect marks an automatic reconnection, which does not count as the person's
	// activity.
	Reconnect bool `json:"again,omitempty"`
	// Used is the time in the latest Used event. It restores the client's place in the
	// order of last use.
	Used time.Time `json:"used,omitzero"`
	// Packed asks for PaintedPacked in place of Painted.
	Packed bool `json:"packed,omitempty"`
}

// Attached is where a terminal starts.
type Attached struct {
	// ProjectID is empty if a read-only client's directory is in no known project.
	ProjectID    string        `json:"project_id"`
	AgentID      string        `json:"agent_id,omitempty"`
	World        World         `json:"world"`
	Arrangements []Arrangement `json:"arrangements"`
	// Digest sums up what happened since the person left, if anything did.
	Digest string `json:"digest,omitempty"`
	// Person is who has attached.
	Person rpc.Person `json:"person,omitzero"`
}

// World is everything that the interface shows around the panes, for all projects.
// Agents are in the order they were started, and gates in queue order.
type World struct {
	Projects []Project `json:"projects"`
	Agents   []Agent   `json:"agents"`
	Gates    []Gate    `json:"gates"`
	// TeamRevision is a counter that grows with each change made through Conduit to any chat,
	// activity, wiki or shared folder.
	TeamRevision uint64 `json:"news"`
	// HistoryRevision grows whenever a turn changes.
	HistoryRevision uint64 `json:"history_revision,omitempty"`
	// People names those who are attached, with "" for the unnamed owner. It is empty while
	// nobody else is.
	People []string `json:"people,omitempty"`

	Models     ModelStatus      `json:"models"`
	Supervisor SupervisorStatus `json:"supervisor"`
	Keeper     KeeperStatus     `json:"keeper"`
}

// Arrangement is a client's layout of one scope, such as a project. The server
// stores it without reading it.
type Arrangement struct {
	Scope  string          `json:"scope"`
	Layout json.RawMessage `json:"layout"`
}

// View is what a client has on screen.
type View struct {
	Panes []Viewport `json:"panes"`
	// Focus is the ID of the agent that the person is looking at, if any.
	Focus string `json:"focus,omitempty"`
	// Blurred means that the terminal itself has lost the focus, to another window.
	Blurred bool `json:"blurred,omitempty"`
	// Passive means that the view changed without the person's doing, and so does
	// not make this the client last used.
	Passive bool `json:"passive,omitempty"`
}

// Viewport is the room that a client gives a pane. With a zero Size the pane is
// watched at whatever size it has.
type Viewport struct {
	Agent string `json:"agent"`
	Size  Size   `json:"size"`
}

// Input is one key, mouse event or paste.
type Input struct {
	Agent string `json:"agent"`
	Key   *Key   `json:"key,omitempty"`
	Mouse *Mouse `json:"mouse,omitempty"`
	Paste string `json:"paste,omitempty"`
}

// Key is a key press, with ultraviolet's codes and modifier bits. With no Code, it is a
// run of text.
type Key struct {
	Code    rune   `json:"code"`
	Base    rune   `json:"base,omitempty"` // the key in the same place on a US keyboard
	Shifted rune   `json:"shifted,omitempty"`
	Mod     int    `json:"mod,omitempty"`
	Text    string `json:"text,omitempty"`
}

// MouseAction is what the mouse did.
type MouseAction string

// The mouse's actions.
const (
	Press   MouseAction = "press"
	Release MouseAction = "release"
	Motion  MouseAction = "motion"
	Wheel   MouseAction = "wheel"
)

// Mouse is an event at a cell of the pane, counted from 0, with ultraviolet's
// buttons and modifier bits.
type Mouse struct {
	Action MouseAction `json:"action"`
	X      int         `json:"x"`
	Y      int         `json:"y"`
	Button int         `json:"button,omitempty"`
	Mod    int         `json:"mod,omitempty"`
}

// Colors are a terminal's default colours, as "#rrggbb".
type Colors struct {
	Foreground string `json:"foreground"`
	Background string `json:"background"`
}

// Notice is one of: a line for the person, a pane's bell, the text of its desktop
// notice, or text that a focused pane put on the clipboard.
type Notice struct {
	Agent     string `json:"agent,omitempty"`
	Text      string `json:"text,omitempty"`
	Bell      bool   `json:"bell,omitempty"`
	FromPane  string `json:"from_pane,omitempty"`
	Clipboard string `json:"clipboard,omitempty"`
}

// HistoryRow is a row in the format of Screen.Rows.
type HistoryRow struct {
	Text string `json:"t,omitempty"`
	// Wrapped means that the line goes on in the next row.
	Wrapped bool `json:"w,omitempty"`
	// Tabs has, for each tab, its first column and the one after its last.
	Tabs [][2]int `json:"tabs,omitempty"`
}
