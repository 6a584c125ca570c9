package fakemodel

import (
	"testing"
)

func TestReplyFollowsFromTheConversation(t *testing.T) {
	script := []Rule{On("tidy", Shell("ls"), Say("Tidied.")), On("wait", Stall{})}
	prompt := func(text string) Message { return Message{Texts: []string{text}} }
	reply := Message{FromModel: true, Texts: []string{"wait"}}
	result := Message{Results: []string{"wait"}}
	for name, test := range map[string]struct {
		messages []Message
		want     Step
	}{
		"a prompt":          {[]Message{prompt("please tidy")}, Shell("ls")},
		"a tool's result":   {[]Message{prompt("tidy"), reply, result}, Say("Tidied.")},
		"past the end":      {[]Message{prompt("tidy"), reply, result, reply, prompt("thanks")}, Say("Done.")},
		"the prompt again":  {[]Message{prompt("tidy"), reply, result, prompt("tidy")}, Shell("ls")},
		"a newer prompt":    {[]Message{{Texts: []string{"tidy", "wait"}}}, Stall{}},
		"an unknown prompt": {[]Message{prompt("hello")}, Say("Done.")},
	} {
		if got := next(script, Request{Tools: []string{"Bash"}, Messages: test.messages}); got != test.want {
			t.Errorf("%s: got %#v, want %#v", name, got, test.want)
		}
	}
}
