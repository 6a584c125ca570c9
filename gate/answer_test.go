package gate

import (
	"testing"

	"conduit/internal/api"
)

func TestInterpretAnswer(t *testing.T) {
	question := func(g api.Gate) api.Gate {
		g.Source = api.SourcePrompt
		return g
	}
	var (
		held     = api.Gate{Source: api.SourceHook}
		yesOrNo  = question(api.Gate{})
		menu     = question(api.Gate{Options: []string{"Yes, proceed", "Yes, always", "No, stop"}, HasYes: true})
		closed   = question(api.Gate{Options: []string{"5", "1"}})
		open     = question(api.Gate{Options: []string{"Yes", "No"}, WantsText: true})
		amounts  = question(api.Gate{Options: []string{"3", "5"}, WantsText: true})
		multiple = question(api.Gate{Options: []string{"Red", "Red, dark", "Blue"}, Multiple: true, WantsText: true})
	)
	for _, c := range []struct {
		gate        api.Gate
		words, want string
	}{
		{held, "yes", "answered: yes"},
		{yesOrNo, "Yes", "approved: "},
		{yesOrNo, "yes, but not that one", "answered: yes, but not that one"},
		{menu, "y", "approved: "},
		{menu, "2", "approved: Yes, always"},
		{menu, "3", "answered: No, stop"},
		{menu, "use make", "answered: use make"},
		{closed, "1", "answered: 1"},
		{closed, "2", "answered: 1"},
		{closed, "7", "refused"},
		{open, "yes", "answered: Yes"},
		{open, "2", "answered: No"},
		{open, "1,2", "answered: 1,2"},
		{open, "42", "answered: 42"},
		{amounts, "2", "answered: 2"},
		{multiple, "1, 3", "answered: Red, Blue"},
		{multiple, "red, dark,blue", "answered: Red, dark, Blue"},
		{multiple, "1, and green", "answered: 1, and green"},
	} {
		d, err := Interpret(api.Decision{Outcome: api.Answered, Words: c.words}, c.gate)
		got := string(d.Outcome) + ": " + d.Words
		if err != nil {
			got = "refused"
		}
		if got != c.want {
			t.Errorf("%q at %q is %q, want %q", c.words, c.gate.Options, got, c.want)
		}
		if again, _ := Interpret(d, c.gate); again != d {
			t.Errorf("%+v became %+v when it was interpreted again", d, again)
		}
	}
}
