package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestModalAnswersQuestions(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		e := readyElyra(t)
		term := e.Attach(cols, 30)
		e.request("note", "setStatus", `"statusKey":"mode","statusText":"plan mode"`)
		term.WaitFor("▸ 1 ely", "plan mode")

		e.request("1", "select", `"title":"Where to?","options":["staging","production, in every region at once"]`)
		if screen := term.WaitFor("ely asks", "1  staging", "1-9 pick"); strings.Contains(screen, "Approve") {
			t.Errorf("a question can be approved:\n%s", screen)
		}
		term.Keys("Enter", "Down", "Down")
		term.WaitFor("▸ 2  production")
		term.Shoot(fmt.Sprint("question-options-", cols))
		term.Keys("Enter")
		e.receives(`"id":"1","value":"production, in every region at once"`)

		e.request("2", "select", `"title":"How many?","options":["2","1"]`)
		term.WaitFor("┃ How many?", "1-9 pick")
		term.Keys("1")
		e.receives(`"id":"2","value":"2"`)

		e.request("3", "input", `"title":"Which tag?"`)
		term.WaitFor("┃ Which tag?", "a answer")
		term.Shoot(fmt.Sprint("question-words-", cols))
		term.Type("av2\r")
		e.receives(`"id":"3","value":"v2"`)
	})
}
