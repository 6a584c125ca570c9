package tui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/store/config"
	"conduit/tui/keymap"
	"conduit/tui/layout"
	"conduit/tui/panel/activity"
	"conduit/tui/panel/chat"
	"conduit/tui/panel/diff"
	"conduit/tui/panel/documents"
	"conduit/tui/panel/files"
	"conduit/tui/panel/gate"
	"conduit/tui/panel/help"
	"conduit/tui/panel/keeper"
	"conduit/tui/panel/projects"
	"conduit/tui/panel/scrollback"
	"conduit/tui/panel/settings"
	"conduit/tui/panel/usage"
	"conduit/tui/panel/workflow"
	"conduit/tui/widget"
)

// action is a row of the action table.
type action struct {
	keymap.Binding
	run func(*model) tea.Cmd
	// changes is set if it needs a connection that may change things.
	changes bool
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

// suitsPhone reports whether an action is worth a row in a narrow screen's menu.
func (g group) suitsPhone(a action) bool {
	return g.title != layoutGroup && a.Action != "shell-below" && !strings.HasPrefix(string(a.Action), "focus-")
}

// actionTable is everything that a key does outside a panel.
func actionTable() []group {
	bind := keymap.Bind
	return []group{
		{"Agents", keymap.Prefixed, []action{
			{Binding: bind(keymap.NewAction, "c", "new agent", "new"), run: (*model).newAgent, changes: true},
			{Binding: bind(keymap.ShellAction, "%", "a shell beside or below", "shell"), run: (*model).shellBeside, changes: true},
			{Binding: bind("shell-below", `"`, "a shell beside or below", ""), run: (*model).shellBelow, changes: true},
			{Binding: bind(keymap.AttendAction, "g", "the next that needs you", "needs you"), run: plainly((*model).attend)},
			{Binding: bind(keymap.NeedsAction, "G", "list all that needs you", ""), run: plainly((*model).showNeeds)},
			{Binding: bind("rename", ",", "rename", ""), run: onFocused((*model).rename), changes: true},
			{Binding: bind("stop", "x", "stop, after asking", "stop"), run: onFocused((*model).stop), changes: true},
			{Binding: bind(keymap.RestartAction, "r", "restart or resume one", ""), run: onFocused((*model).restart), changes: true},
			{Binding: bind(keymap.ResumeAction, "R", "resume all that are suspended", ""), run: (*model).resumeAll, changes: true},
			{Binding: bind(keymap.ForgetAction, "X", "forget, after asking", ""), run: onFocused((*model).forget), changes: true},
			{Binding: bind(keymap.DeliverAction, "enter", "deliver messages despite a draft", ""), run: onFocused((*model).deliver), changes: true},
			{Binding: bind("diff", "v", "its changes: review, merge", "diff"), run: onFocused((*model).showDiff)},
			{Binding: bind("files", "F", "files: start there, or ask", ""), run: (*model).browseHere, changes: true},
			{Binding: bind(keymap.UsageAction, "u", "usage: tokens, cost, limits", ""), run: opening(usage.New)},
		}},
		{"The team", keymap.Prefixed, []action{
			{Binding: bind(keymap.KeeperAction, "j", "talk to Luna", ""), run: opening(keeper.New)},
			{Binding: bind(keymap.VoiceAction, "t", "speak to Luna: push to talk", ""), run: (*model).talk, changes: true},
			{Binding: bind("chat", "m", "chat with the agents", "chat"), run: openingHere(chat.New)},
			{Binding: bind(keymap.ActivityAction, "a", "activity: what did I miss", "activity"), run: openingHere(activity.New)},
			{Binding: bind("wiki", "w", "wiki", "wiki"), run: browsing(api.Wiki)},
			{Binding: bind("shared", "f", "shared files", ""), run: browsing(api.Shared)},
			{Binding: bind("workflow", "b", "the workflow board", ""), run: openingHere(openWorkflow)},
			{Binding: bind("supervisor", "V", "Supervisor on or off", ""), run: (*model).switchSupervisor, changes: true},
		}},
		{"Moving about", keymap.Prefixed, slices.Concat(
			numbered(),
			arrows("focus", "", "focus that way", "focus", false, (*model).focusToward),
			[]action{
				{Binding: bind(keymap.PaletteAction, "k :", "palette: go anywhere, do anything", "palette"), run: (*model).showPalette},
				{Binding: bind("next", "n o", "next agent", "next"), run: arranging(func(a *layout.Arrangement) { a.Step(1) })},
				{Binding: bind("previous", "p", "previous agent", ""), run: arranging(func(a *layout.Arrangement) { a.Step(-1) })},
				{Binding: bind("last", "; l", "the one focused before", ""), run: arranging(func(a *layout.Arrangement) { a.SetFocus(a.Last) })},
				{Binding: bind(keymap.ProjectsAction, "s", "projects, or all at once", "projects"), run: plainly(func(m *model) { m.panel = projects.New(m, m.scope) })},
			},
		)},
		{layoutGroup, keymap.Prefixed, slices.Concat(
			[]action{
				{Binding: bind(keymap.LayoutAction, "space", "next layout", "layout"), run: rearranging(func(m *model) { m.layout().NextMode() })},
				{Binding: bind("zoom", "z", "zoom", "zoom"), run: rearranging(func(m *model) { toggleZoom(m.layout()) })},
				{Binding: bind("swap-back", "{", "reorder", ""), run: arranging(func(a *layout.Arrangement) { a.Swap(-1) })},
				{Binding: bind("swap-forward", "}", "reorder", ""), run: arranging(func(a *layout.Arrangement) { a.Swap(1) })},
			},
			arrows("resize", "ctrl+", "resize; repeats", "", true, func(m *model, way image.Point) { m.layout().Resize(m.scene.Stage, stride(way)) }),
			arrows("move", "shift+", "move on the canvas; repeats", "", true, func(m *model, way image.Point) { m.layout().Move(m.scene.Stage, stride(way)) }),
			[]action{{Binding: bind("sidebar", "e", "show or hide the sidebar", ""), run: rearranging((*model).toggleSidebar)}},
		)},
		{"Terminal", keymap.Prefixed, []action{
			{Binding: bind(keymap.DetachAction, "d", "detach; the agents run on", "detach"), run: func(*model) tea.Cmd { return tea.Quit }},
			{Binding: bind("scrollback", "[ pgup", "scroll, search, copy", "scroll"), run: (*model).openScrollback},
			{Binding: bind("paste", "]", "paste what was copied", ""), run: (*model).pasteCopied, changes: true},
			{Binding: bind(keymap.SettingsAction, "S", "settings: models, keys, environments", ""), run: opening(settings.New), changes: true},
			{Binding: bind(keymap.HelpAction, "?", "help", "help"), run: plainly(func(m *model) { m.panel = help.New(m) })},
		}},
		{"On the board", keymap.OnBoard, append(
			arrows("board", "", "choose a card", "choose", false, (*model).focusToward),
			action{Binding: bind("board-open", "enter", "open it; zoom goes back", "open"), run: arranging(toggleZoom)},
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
	return keymap.New(append(sections, gate.Keys, scrollback.Keys(), diff.Keys, files.Keys, documents.Keys, workflow.Keys, settings.Keys, widget.Keys), written.UI.Prefix, written.Keys)
}

func arrows(name, held, help, hint string, repeats bool, do func(*model, image.Point)) []action {
	var actions []action
	for i, way := range []image.Point{layout.Left, layout.Down, layout.Up, layout.Right} {
		key := []string{"left", "down", "up", "right"}[i]
		binding := keymap.Bind(keymap.Action(name+"-"+key), held+key, help, hint)
		actions = append(actions, action{Binding: binding, run: plainly(func(m *model) { do(m, way) }), repeats: repeats})
	}
	return actions
}

func numbered() []action {
	var actions []action
	for i := range 9 {
		key := fmt.Sprint(i + 1)
		binding := keymap.Bind(keymap.Action("focus-"+key), key, "focus by number", "")
		actions = append(actions, action{Binding: binding, run: plainly(func(m *model) { m.focusNumber(i) })})
	}
	return actions
}
