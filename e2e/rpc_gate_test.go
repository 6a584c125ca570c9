package e2e

import (
	"slices"
	"testing"

	"conduit/internal/api"
)

func TestRPCAgentsCallIsHeldThroughAServerCrash(t *testing.T) {
	e := readyElyra(t)
	e.beginTurn("clean up")
	e.askGate("harmless", "ls")
	e.receives(`"id":"harmless","value":"run"`)

	e.askGate("risky", "rm -rf build")
	gate := e.WaitGate()
	if gate.Source != api.SourceHook || gate.Text != "rm -rf build" || gate.Task != "clean up" {
		t.Fatalf("the gate is %+v", gate)
	}
	e.Crash()
	e.Must("reject", gate.ID, "--reason", "the demo needs it")
	e.receives(`"id":"risky","value":"refused:`)
	e.receives("the demo needs it")
	e.receives(`{"type":"abort"}`)
}

func TestRPCAgentThatIgnoresTheExtensionStaysScreenGuarded(t *testing.T) {
	e := startElyra(t)
	e.answerState()
	e.WaitScreen("ely", "has not loaded Conduit's gate")
	e.beginTurn("hello")
	e.endTurn()
	if guard := e.Agent("ely").Guard; guard != api.GuardScreen {
		t.Fatalf("its guard is %s", guard)
	}
	e.beginTurn("clean up")
	e.startCommand("rm -rf build")
	if gate := e.WaitGate(); gate.Source != api.SourceScreen {
		t.Fatalf("the gate is %+v", gate)
	}
}

func TestRPCAgentsDialogsAreAnsweredInTheQueue(t *testing.T) {
	e := readyElyra(t)
	e.request("1", "confirm", `"title":"Ship it?","message":"To staging."`)
	gate := e.WaitGate()
	if gate.Source != api.SourcePrompt || gate.Text != "Ship it?\nTo staging." {
		t.Fatalf("the gate is %+v", gate)
	}
	e.Must("approve", gate.ID)
	e.receives(`"id":"1","confirmed":true`)

	e.request("2", "select", `"title":"Where?","options":["staging","production"]`)
	gate = e.WaitGate()
	if !slices.Equal(gate.Options, []string{"staging", "production"}) {
		t.Fatalf("the gate is %+v", gate)
	}
	e.Must("answer", gate.ID, "2")
	e.receives(`"id":"2","value":"production"`)

	e.request("3", "input", `"title":"Which tag?"`)
	e.Must("answer", e.WaitGate().ID, "v2")
	e.receives(`"id":"3","value":"v2"`)

	e.request("4", "editor", `"title":"Release notes"`)
	e.Must("reject", e.WaitGate().ID)
	e.receives(`"id":"4","cancelled":true`)
	e.WaitState("ely", api.Idle)
}

func TestRPCDialogAnsweredInThePaneLeavesTheQueue(t *testing.T) {
	e := readyElyra(t)
	e.request("1", "select", `"title":"Where to?","options":["staging","production"]`)
	e.WaitGate()
	e.Must("send", "ely", "afterwards")
	e.Must("keys", "ely", "Down")
	e.WaitScreen("ely", "▸ 1. staging")
	e.Must("keys", "ely", "Enter")
	e.receives(`"id":"1","value":"staging"`)
	e.WaitGates(0)
	e.receives(`"message":"[User] afterwards"`)
}
