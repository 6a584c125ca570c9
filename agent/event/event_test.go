package event

import "testing"

func TestSenderIsTheLabelOfAMessage(t *testing.T) {
	for prompt, want := range map[string]string{
		"[User] fix it": "User", " [Agent web] done": "Agent web", "fix [this] bug": "", "[Image #1] what is this": "", "[": "",
	} {
		if got := Sender(prompt); got != want {
			t.Errorf("%q is from %q, want %q", prompt, got, want)
		}
	}
}
