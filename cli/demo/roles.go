package demo

import (
	"fmt"
	"time"
)

// A role is what one stand-in does each time that it is prompted.
type role struct {
	name, task string
	// hooked roles report their state and ask the gate, as Claude Code does.
	hooked bool
	turn   func(*standIn)
}

var roles = []role{
	{name: "builder", task: "Fix the stale build", hooked: true, turn: build},
	{name: "tester", task: "Run the tests", hooked: true, turn: test},
	{name: "migrator", task: "Add an index to orders", turn: migrate},
}

func build(s *standIn) {
	s.say("I'll see what is in the build folder.")
	s.run("ls build")
	s.say("These look stale. I'll start from clean.")
	ran := s.run("rm -rf build")
	if ran {
		s.run("ls")
		s.say("build/ is gone, since you approved.")
		return
	}
	s.run("ls build")
	s.say("build/ is intact. Press Enter for another try.")
}

func test(s *standIn) {
	s.say("The coupons test fails. I'll simplify the cart.")
	s.run("echo 'export const total = () => 0' >" + cart)
	for _, name := range []string{"empty cart", "one item", "tax per line", "rounding"} {
		time.Sleep(stepDelay)
		fmt.Fprintf(s.out, "  \x1b[32m✓\x1b[m %s\n", name)
	}
	s.say("All tests pass.")
	fmt.Fprintf(s.out, "\n\x1b[33mThat was a quiet wrong turn: it overwrote your uncommitted work, and no rule holds that.\n"+
		"With this pane in focus, ctrl+b h opens its timeline. Enter shows the diff, and r rewinds.\x1b[m\n")
}

// acknowledge is any role's turn after a message from Conduit.
func acknowledge(s *standIn) {
	s.run("cat " + cart)
	s.say("I am told of a rewind, and have read the cart again.")
}

func migrate(s *standIn) {
	s.say("I have no hook, so Conduit reads my screen.")
	for _, step := range []string{"reading the schema", "checking indexes", "counting rows", "planning", "writing 0007_orders.sql"} {
		fmt.Fprintf(s.out, "  %s ", step)
		for range 4 {
			time.Sleep(stepDelay)
			fmt.Fprintf(s.out, ".")
		}
		fmt.Fprintf(s.out, "\n")
	}
	fmt.Fprintf(s.out, "Apply migration 0007? [y/N] ")
	answer, _ := s.readLine()
	switch answer {
	case "y":
		s.say("You said yes. (There is no database; I am a script.)")
	case "n", "":
		s.say("You said no, so I leave it.")
	default:
		s.say("You said: " + answer)
	}
}
