package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/llm/llmtest"
)

// inspects checks a screen, and shoots it before anything scrolls.
func (v *viewer) inspects(at stop) {
	v.s.Until(fmt.Sprintf("%s has a straight box %q at %d columns", at.name, at.box, v.cols), func() bool {
		text, straight := boxed(v.Screen(), at.box)
		return straight && (len(at.reads) == 0 || strings.ContainsAny(text, "↓↑") || strings.Contains(letters(text), letters(at.reads[0])))
	})
	v.Shoot(fmt.Sprintf("tour-%dx%d-%s", v.cols, v.rows, at.name))
	v.reads(at.box, at.reads...)
	for _, hint := range at.hints {
		v.hint(hint)
	}
	text, _ := boxed(v.Screen(), at.box)
	if cut := cutShort(text, tourTask, tourChat, tourWiki, tourReply); cut != "" {
		v.s.Check(fmt.Errorf("%s at %d columns cuts %q with no mark", at.name, v.cols, cut))
	}
}

func (v *viewer) toursPanels(keys map[string]string) {
	for i, at := range panelStops {
		if at.action != "" {
			v.Keys("C-b", keys[at.action])
		}
		if at.action != "" && at.keys != "" {
			v.reads(at.box, at.reads[0])
		}
		if at.keys != "" {
			v.Keys(strings.Fields(at.keys)...)
		}
		v.inspects(at)
		if i+1 == len(panelStops) || panelStops[i+1].action != "" {
			v.tapsOut(at.name)
		}
	}
}

// tapsOut taps the last hint, which is the way out, until the panes are back.
func (v *viewer) tapsOut(of string) {
	tapped := ""
	v.s.Until(fmt.Sprintf("taps lead out of %s at %d columns", of, v.cols), func() bool {
		rows := strings.Split(v.Screen(), "\n")
		bar, _, _ := strings.Cut(rows[len(rows)-1], "│")
		out := strings.Contains(bar, "≡ menu") || strings.Contains(bar, "ctrl+b then")
		if !out && bar != tapped {
			tapped = bar
			v.Click(len([]rune(strings.TrimRight(bar, " ")))-1, len(rows)-1)
		}
		return out
	})
}

func (v *viewer) toursLayouts() {
	alice := stop{name: "pane", box: "2 alice", reads: texts("I am alice")}
	v.inspects(alice)
	if v.narrow() {
		v.Keys("C-b", "Space")
		v.inspects(stop{name: "notice", reads: texts("shows one pane at a time; the layout is kept for a wider one.")})
		v.tap("one pane")
		v.WaitGone("one pane")
		v.inspects(stop{name: "pane", hints: texts("+ new", "← detach", "? help", "≡ menu")})
		return
	}
	for _, mode := range texts("grid", "canvas", "board", "1-up", "2-up", "3-up") {
		v.Keys("C-b", "Space")
		v.hint(mode)
		at := stop{name: mode, box: "2 alice", reads: texts("alice"), hints: texts("? help")}
		v.inspects(at)
	}
	for range 2 {
		sidebar := strings.Contains(v.Screen(), "\n  shop")
		v.Keys("C-b", "e")
		v.s.Until("the sidebar comes or goes", func() bool { return strings.Contains(v.Screen(), "\n  shop") != sidebar })
		v.inspects(stop{name: fmt.Sprint("sidebar-", !sidebar), box: "2 alice", reads: alice.reads})
	}
	v.Keys("C-b", "~")
	v.inspects(stop{name: "notice", reads: texts("Nothing is bound to ~; ctrl+b ? lists the keys.")})
	v.tap("Nothing is bound")
}

// toursGates opens a gate of each kind from the list, and decides none.
func (v *viewer) toursGates(stops []stop) {
	v.WaitFor("Later")
	for i, at := range stops {
		v.Keys(slices.Concat(texts("C-b", "G"), slices.Repeat(texts("Down"), i), texts("Enter"))...)
		v.WaitFor(fmt.Sprintf("%d of %d", i+1, len(stops)))
		v.inspects(at)
	}
	v.Keys("C-b", "G")
	v.inspects(stop{name: "needs-gates", box: "Needs you", reads: texts("ely wants to run", "Luna proposes", "broken failed")})
	v.tapsOut("the list")
	v.inspects(stop{name: "banner", reads: texts("◆ ely wants to run: rm -rf")})
}

const tourCommand = "rm -rf build/出力 && find . -name '*.orig' -newer internal/checkout/cart/total.go -delete\necho '片付けが終わりました、次の段階に進みます' END"

// raiseEveryGate returns the stops of the gates that it raises, in their order.
func raiseEveryGate(e *elyra, model *llmtest.Server, bob *harness.StandIn) []stop {
	e.Write("build/出力/app", "compiled")
	e.beginTurn(tourTask)
	e.askGate("run", tourCommand)
	e.Until("the gate has its preview", func() bool { return e.WaitGate().Undo != "" })
	hook := e.WaitGate()

	bob.Print("$ git push --force origin main\n")
	e.WaitGates(2)
	e.Exec("carol", "printf 'Overwrite the configuration of staging? [y/N] '; read answer")
	e.WaitGates(3)
	model.Script(llmtest.Use("ask_agent", `{"agent":"alice","message":"`+strings.Repeat(tourChat+". ", 6)+`That is all."}`), llmtest.Say(tourReply))
	e.Must("ask", "tell alice")
	e.WaitGates(4)
	e.request("pick", "select", `"title":"Where to?","options":["staging","production"]`)
	e.WaitGates(5)
	e.request("words", "input", `"title":"Which tag?"`)
	e.WaitGates(6)
	return []stop{
		{name: "gate-hook", box: "ely wants to run", reads: append(strings.Split(tourCommand, "\n"), "1 untracked: build/出力/app", hook.Undo, "y Approve", "n Reject", "a Answer", "esc Later", "A Always…"), hints: texts("tab go to pane", "right next gate")},
		{name: "gate-screen", box: "bob printed", reads: texts("git push --force origin main", "may have run already.", "y Approve", "n Reject", "esc Later")},
		{name: "gate-prompt", box: "carol asks", reads: texts("Overwrite the configuration of staging? [y/N]", "y Approve", "n Reject", "esc Later")},
		{name: "gate-proposal", box: "Luna proposes", reads: texts(tourChat, "That is all.", "y Approve", "n Reject", "why", "esc Later")},
		{name: "gate-options", box: "ely asks", reads: texts("Where to?", "1 staging", "2 production", "enter Pick", "n Reject", "esc Later")},
		{name: "gate-words", box: "ely asks", reads: texts("Which tag?", "a Answer", "n Reject", "esc Later")},
	}
}

var tourSizes = [][2]int{{40, 12}, {40, 20}, {80, 24}, {120, 36}, {200, 50}}

// atEverySize takes a tour in one terminal after another.
func atEverySize(s *harness.Sandbox, tour func(*viewer), args ...string) {
	for _, size := range tourSizes {
		v := viewing(s, size[0], size[1], args...)
		tour(v)
		v.Close()
	}
}

func TestPhoneEveryScreenAtEveryWidth(t *testing.T) {
	e := readyElyra(t)
	s := e.Sandbox
	keys := prefixedKeys(t)
	model := lunasModel(t, s, "")
	alice, _ := withWorkToReview(t, s)
	alice.Show("I am alice\n")
	bob := s.StandIn("bob")
	s.Exec("broken", "exit 3")
	e.beginTurn(tourTask)
	e.endTurn()
	model.Script(llmtest.Say(tourReply))
	s.Must("ask", "how are things?")
	s.Must("chat", "@bob "+tourChat)
	writePage(s, "deploying", "# Deploying\n\n"+tourWiki+"\n")
	s.Write(strings.TrimSpace(s.Must("shared", "path"))+"/notes.txt", tourWiki)
	run := newWatchedRun(s, ".conductor", releaseNotesPlan)
	run.pass(0)
	run.start(1, "Sorting.")
	s.WaitState("broken", api.Exited)

	atEverySize(s, func(v *viewer) {
		v.toursLayouts()
		v.toursPanels(keys)
	}, "attach", "alice")

	gates := raiseEveryGate(e, model, bob)
	atEverySize(s, func(v *viewer) { v.toursGates(gates) })
	if open := s.Gates(); len(open) != len(gates) {
		t.Errorf("looking decided a gate; these are left: %+v", open)
	}
}

func TestPhoneScreensWithNoAgentRunningAtEveryWidth(t *testing.T) {
	s := harness.New(t)
	atEverySize(s, func(v *viewer) {
		v.inspects(stop{name: "welcome", reads: texts("No agents here yet.", "start an agent", "detach; agents run on")})
		v.Keys("C-b", "b")
		v.inspects(stop{name: "workflow-empty", reads: texts("No cards here yet.", "conduit board run SKILL.md"), hints: texts("q close")})
	})

	install(s, "aider", "#!/bin/sh\nexec cat\n")
	s.Setenv("GROQ_API_KEY", "dummy")
	s.Must("new", "gpt-oss", "--name", "bob")
	s.Must("kill-server")
	s.Setenv("GROQ_API_KEY", "")
	var viewers []*viewer
	for _, size := range tourSizes {
		v := viewing(s, size[0], size[1])
		viewers = append(viewers, v)
		v.inspects(stop{name: "suspended", reads: texts("This agent ended with Conduit.", "resumes all")})
		v.Keys("C-b", "R")
		v.inspects(stop{name: "resume-all", box: "Resum", reads: texts("shop/bob not resumed", "GROQ_API_KEY")})
		v.Keys("Escape")
		v.WaitGone("not resumed")
		v.Keys("C-b", "1") // any action puts the notice away
		v.WaitGone("Resumed 0")
	}

	// With the holder stopped, nobody starts the next server.
	server := s.Server()
	s.Check(syscall.Kill(server.HolderPID, syscall.SIGSTOP))
	defer func() { s.Check(syscall.Kill(server.HolderPID, syscall.SIGCONT)) }()
	harness.Process(server.PID).Kill()
	for _, v := range viewers {
		v.inspects(stop{name: "lost", reads: texts("Connection lost", "is not sent.")})
	}
}
