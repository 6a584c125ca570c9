package tui

import (
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
)

func TestStoppingAnAgentTakesMoreThanOneKey(t *testing.T) {
	var keys []tea.KeyPressMsg
	for code := ' '; code <= '~'; code++ {
		keys = append(keys, tea.KeyPressMsg{Code: code, Text: string(code)})
	}
	for code := 'a'; code <= 'z'; code++ {
		keys = append(keys, tea.KeyPressMsg{Code: code, Mod: tea.ModCtrl})
	}
	for _, code := range []rune{tea.KeyEnter, tea.KeyEscape, tea.KeyTab, tea.KeyBackspace, tea.KeyDelete, tea.KeyF10} {
		keys = append(keys, tea.KeyPressMsg{Code: code})
	}
	for _, key := range keys {
		attached(t, agents("alice"), func(r *rig) {
			r.send(key)
			r.wait(time.Minute)
			r.press("esc prefix")
			r.send(key)
			r.wait(time.Minute)
			if len(r.ended) > 0 {
				r.Errorf("%s ended %q", key, r.ended)
			}
		})
	}
	attached(t, agents("alice"), func(r *rig) {
		r.press("prefix x")
		r.wait(time.Second)
		r.press("y")
		if len(r.ended) != 1 {
			r.Errorf("answering yes ended %q", r.ended)
		}
	})
}
