package voice

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"conduit/gate"
	"conduit/internal/api"
)

// followUp is how soon after a reply the wake word may be left out.
const followUp = 10 * time.Second

// followsReply reports whether the latest utterance needs no wake word.
func (s *Session) followsReply() bool {
	return s.deps.Mode == api.PushToTalk || s.capture.began.Before(s.echoGuard.silentAt.Add(followUp))
}

// afterWakeWord returns what follows the wake word, if the transcript begins with it.
func afterWakeWord(transcript, wakeWord string) (rest string, woken bool) {
	want := gate.Words(wakeWord)
	for end, r := range transcript + " " {
		if unicode.IsSpace(r) || unicode.IsPunct(r) {
			if got := gate.Words(transcript[:end]); len(want) > 0 && slices.Equal(got, want) {
				return strings.TrimLeft(transcript[end:], " ,.!?:;，、。"), true
			} else if len(got) > len(want) {
				break
			}
		}
	}
	return transcript, false
}
