package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestPasteWithoutBracketsWaitsForASlowServerInFewMessages(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.stalled = make(chan struct{})
		pasted := strings.Repeat(strings.Repeat("0123456789", 12)+"\r", 100)
		for _, c := range pasted {
			key := tea.KeyPressMsg{Code: c, Text: strings.TrimSpace(string(c))}
			r.m.Update(key)
		}
		r.wait(100 * ms)
		close(r.stalled)
		r.wait(100 * ms)
		var got strings.Builder
		for _, input := range r.typed {
			if input.Key.Code == tea.KeyEnter {
				got.WriteByte('\r')
			}
			got.WriteString(input.Key.Text)
		}
		if got.String() != pasted || len(r.typed) > 300 {
			t.Errorf("%d of %d characters came, in %d messages", got.Len(), len(pasted), len(r.typed))
		}
	})
}
