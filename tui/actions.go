package tui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/store/config"
	"conduit/tui/card"
	"conduit/tui/keymap"
	"conduit/tui/layout"
	"conduit/tui/panel"
	"conduit/tui/panel/activity"
	"conduit/tui/panel/chat"
	"conduit/tui/panel/check"
	"conduit/tui/panel/compare"
	"conduit/tui/panel/diff"
	"conduit/tui/panel/documents"
	"conduit/tui/panel/files"
	"conduit/tui/panel/flags"
	"conduit/tui/panel/gate"
	"conduit/tui/panel/help"
	"conduit/tui/panel/keeper"
	"conduit/tui/panel/newagent"
	"conduit/tui/panel/projects"
	"conduit/tui/panel/scrollback"
	"conduit/tui/panel/settings"
	"conduit/tui/panel/timeline"
	"conduit/tui/panel/usage"
	"conduit/tui/panel/workflow"
	"conduit/tui/widget"
)

// action is a row of the action table.
type action struct {
	keymap.Binding
	run func(*model) tea.Cmd
	// needsWrite is set if the action is refused on a read-only or lost connection.
	needsWrite bool
	// ownersOnly is set if it changes nothing, but shows what a reviewer may not see.
	ownersOnly bool
	// repeats is set if it may be pressed again without the prefix.
	repeats bool
}

type group struct {
	title   string
	mode    keymap.Mode
	actions []action
}

// layoutGroup is the title of the actions that arrange several panes.
const layoutGroup = "Layout"

// suitsPhone reports whether an action is listed in the palette on a narrow screen.
func (g group) suitsPhone(a action) bool {
	return g.title != layoutGroup && a.Action != "shell-below" && !strings.HasPrefix(string(a.Action), "focus-")
}

// actionTable is everything that a key does outside a panel.
func actionTable() []group {
	bind := keymap.Bind
	return []group{
		{"Agents", keymap.Prefixed, []action{
			{Binding: bind(keymap.NewAction, "c", "new agent", "new"), run: (*model).newAgent, needsWrite: true},
			{Binding: bind(keymap.ShellAction, "%", "split: a shell beside or below", "shell"), run: (*model).shellBeside, needsWrite: true},
			{Binding: bind("shell-below", `"`, "split: a shell beside or below", ""), run: (*model).shellBelow, needsWrite: true},
			{Binding: bind(keymap.PopupAction, "P", "a shell in a popup", ""), run: func(m *model) tea.Cmd { return m.openPopup() }, needsWrite: true},
			{Binding: bind(keymap.AttendAction, "g", "the next that needs you", "needs you"), run: withoutCmd((*model).goToNextNeed)},
			{Binding: bind(keymap.NeedsAction, "G", "list all that needs you, and results", ""), run: withoutCmd((*model).showNeeds)},
			{Binding: bind("rename", ",", "rename", ""), run: withFocusedAgent((*model).rename), needsWrite: true},
			{Binding: bind(keymap.StopAction, "x", "stop, after asking", "stop"), run: withFrontPane((*model).stop), needsWrite: true},
			{Binding: bind(keymap.RestartAction, "r", "restart or resume one", ""), run: withFrontPane((*model).restart), needsWrite: true},
			{Binding: bind(keymap.ResumeAction, "R", "resume all that are suspended", ""), run: (*model).resumeAll, needsWrite: true},
			{Binding: bind(keymap.ForgetAction, "X", "forget, after asking", ""), run: withFrontPane((*model).forget), needsWrite: true},
			{Binding: bind(keymap.DeliverAction, "enter", "deliver messages despite a draft", ""), run: withFocusedAgent((*model).deliver), needsWrite: true},
			{Binding: bind("diff", "v", "its changes: review, merge", "diff"), run: withFocusedAgent((*model).showDiff)},
			{Binding: bind(keymap.CheckAction, "C", "its check: output, run, send", ""), run: withFocusedAgent((*model).showCheck)},
			{Binding: bind(keymap.TimelineAction, "h", "timeline: its turns, rewind", "timeline"), run: withFocusedAgent((*model).showTimeline)},
			{Binding: bind(keymap.FlagAction, "!", "its flag: evidence, message, rewind", ""), run: withFocusedAgent((*model).showFlag)},
			{Binding: bind(keymap.CompareAction, "=", "compare those on its prompt, keep one", ""), run: withFocusedAgent((*model).compare)},
			{Binding: bind("files", "F", "files: start there, or ask", ""), run: (*model).browseHere, needsWrite: true},
			{Binding: bind(keymap.UsageAction, "u", "usage: tokens, cost, limits", ""), run: openPanel(usage.New)},
			{Binding: bind("auto-continue", "U", "go on after a usage limit, or not", ""), run: withFocusedAgent((*model).switchAutoContinue), needsWrite: true},
		}},
		{"The team", keymap.Prefixed, []action{
			{Binding: bind(keymap.KeeperAction, "j", "talk to Luna", ""), run: openPanel(keeper.New), ownersOnly: true},
			{Binding: bind(keymap.VoiceAction, "t", "speak to Luna: push to talk", ""), run: (*model).pushToTalk, needsWrite: true},
			{Binding: bind("chat", "m", "chat with the agents", "chat"), run: openProjectPanel(chat.New)},
			{Binding: bind(keymap.ActivityAction, "a", "activity: what did I miss", "activity"), run: openProjectPanel(activity.New)},
			{Binding: bind("wiki", "w", "wiki", "wiki"), run: openDocuments(api.Wiki)},
			{Binding: bind("shared", "f", "shared files", ""), run: openDocuments(api.Shared)},
			{Binding: bind("workflow", "b", "the workflow board", ""), run: openProjectPanel(openWorkflow), ownersOnly: true},
			{Binding: bind("supervisor", "V", "Supervisor on or off", ""), run: (*model).switchSupervisor, needsWrite: true},
		}},
		{"Moving about", keymap.Prefixed, slices.Concat(
			numberActions(),
			arrowActions("focus", "", "focus that way", "focus", false, (*model).focusToward),
			[]action{
				{Binding: bind(keymap.PaletteAction, "k :", "palette: go anywhere, do anything", "palette"), run: (*model).showPalette},
				{Binding: bind("next", "n o", "next agent", "next"), run: changeLayout(func(a *layout.Arrangement) { a.Step(1) })},
				{Binding: bind("previous", "p", "previous agent", ""), run: changeLayout(func(a *layout.Arrangement) { a.Step(-1) })},
				{Binding: bind("last", "; l", "the one focused before", ""), run: changeLayout(func(a *layout.Arrangement) { a.SetFocus(a.Last) })},
				{Binding: bind(keymap.ProjectsAction, "s", "projects, or all at once", "projects"), run: withoutCmd(func(m *model) { m.panel = projects.New(m, m.scope) })},
			},
		)},
		{layoutGroup, keymap.Prefixed, slices.Concat(
			[]action{
				{Binding: bind(keymap.LayoutAction, "space", "next layout", "layout"), run: whenWide(func(m *model) { m.layout().NextMode() })},
				{Binding: bind("zoom", "z", "zoom, with no borders", "zoom"), run: whenWide(func(m *model) { toggleZoom(m.layout()) })},
				{Binding: bind("swap-back", "{", "reorder", ""), run: changeLayout(func(a *layout.Arrangement) { a.Swap(-1) })},
				{Binding: bind("swap-forward", "}", "reorder", ""), run: changeLayout(func(a *layout.Arrangement) { a.Swap(1) })},
			},
			arrowActions("resize", "ctrl+", "resize; repeats", "", true, func(m *model, direction image.Point) { m.layout().Resize(m.scene.Stage, cellStep(direction)) }),
			arrowActions("move", "shift+", "move on the canvas; repeats", "", true, func(m *model, direction image.Point) { m.layout().Move(m.scene.Stage, cellStep(direction)) }),
			[]action{{Binding: bind("sidebar", "e", "show or hide the sidebar", ""), run: whenWide((*model).toggleSidebar)}},
		)},
		{"Terminal", keymap.Prefixed, []action{
			{Binding: bind(keymap.DetachAction, "d", "detach; the agents run on", "detach"), run: func(*model) tea.Cmd { return tea.Quit }},
			{Binding: bind(scrollback.OpenAction, "[ pgup", "scroll, search, copy", "scroll"), run: (*model).browseScrollback},
			{Binding: bind("paste", "]", "paste what was copied", ""), run: (*model).pasteCopied, needsWrite: true},
			{Binding: bind("redraw", "ctrl+l", "draw the screen again", ""), run: withoutCmd((*model).redraw)},
			{Binding: bind("log", "L", "log the pane to a file, or stop", ""), run: withFocusedAgent((*model).switchLog), needsWrite: true},
			{Binding: bind(keymap.SettingsAction, "S", "settings: models, keys, environments", ""), run: openPanel(settings.New), needsWrite: true},
			{Binding: bind(keymap.TrustAction, "T", "read and trust the project's files", ""), run: (*model).showTrust, needsWrite: true},
			{Binding: bind(keymap.HelpAction, "?", "help", "help"), run: withoutCmd(func(m *model) { m.panel = help.New(m, func(p panel.Panel) { m.panel = p }) })},
		}},
		{"On the board", keymap.OnBoard, append(
			arrowActions("board", "", "choose a card", "choose", false, (*model).focusToward),
			action{Binding: bind("board-open", "enter", "open it; zoom goes back", "open"), run: changeLayout(toggleZoom)},
		)},
	}
}

func newKeymap(written config.Config) (*keymap.Map, error) {
	var sections []keymap.Section
	for _, g := range actionTable() {
		section := keymap.Section{Title: g.title, Mode: g.mode}
		for _, a := range g.actions {
			section.Bindings = append(section.Bindings, a.Binding)
		}
		sections = append(sections, section)
	}
	commands, err := commandKeys(written.Commands)
	if err != nil {
		return nil, err
	}
	if len(commands.Bindings) > 0 {
		sections = slices.Insert(sections, 0, commands)
	}
	sections = append(sections, card.Keys, check.Keys, help.Keys)
	return keymap.New(append(sections, newagent.Keys, compare.Keys, gate.Keys, scrollback.Keys(), diff.Keys, timeline.Keys, flags.Keys, files.Keys, documents.Keys, workflow.Keys, settings.Keys, widget.Keys), written.UI.Prefix, written.Keys)
}

func arrowActions(name, modifier, help, hint string, repeats bool, do func(*model, image.Point)) []action {
	var actions []action
	for i, direction := range []image.Point{layout.Left, layout.Down, layout.Up, layout.Right} {
		key := []string{"left", "down", "up", "right"}[i]
		binding := keymap.Bind(keymap.Action(name+"-"+key), modifier+key, help, hint)
		actions = append(actions, action{Binding: binding, run: withoutCmd(func(m *model) { do(m, direction) }), repeats: repeats})
	}
	return actions
}

func numberActions() []action {
	var actions []action
	for i := range 9 {
		key := fmt.Sprint(i + 1)
		binding := keymap.Bind(keymap.Action("focus-"+key), key, "focus by number", "")
		actions = append(actions, action{Binding: binding, run: withoutCmd(func(m *model) { m.focusNumber(i) })})
	}
	return actions
}
