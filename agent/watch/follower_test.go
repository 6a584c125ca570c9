package watch

import (
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/gate/rules"
	"conduit/gate/screen"
)

const risky = "git reset --hard"

// run is a follower with a clock, and what it has found.
type run struct {
	*Follower
	now   time.Time
	found []screen.Finding
}

func text(lines ...string) Text { return Text{Lines: lines, Cursor: len(lines) - 1} }

func (r *run) show(t Text) { r.found = append(r.found, r.Output(r.now, t).Findings...) }

func (r *run) wait(d time.Duration) {
	r.now = r.now.Add(d)
	actions, _ := r.Step(r.now)
	r.found = append(r.found, actions.Findings...)
}

func TestFollowerReportsEachNewCommandOnce(t *testing.T) {
	for _, c := range []struct {
		name string
		play func(*run)
		want int
	}{
		{"a finished line at once", func(r *run) { r.show(text(risky, "")) }, 1},
		{"not the cursor's line yet", func(r *run) { r.show(text(risky)); r.wait(SettleAfter / 2) }, 0},
		{"but once it has settled", func(r *run) { r.show(text(risky)); r.wait(SettleAfter) }, 1},
		{"a status line that ticks", func(r *run) {
			for _, spinner := range []string{"|", "/", "-", "*"} {
				r.show(text(spinner, risky))
				r.wait(SettleAfter / 2)
			}
		}, 1},
		{"a redraw", func(r *run) { r.show(text(risky, "")); r.show(text(risky, "more", "")) }, 1},
		{"a line that scrolled by", func(r *run) { r.Scrolled([]byte(risky)); r.show(text("")) }, 1},
		{"an echo", func(r *run) { r.ExpectEcho(risky); r.show(text(risky, "")) }, 0},
		{"the main screen coming back", func(r *run) {
			r.show(text(risky, ""))
			r.show(Text{Lines: []string{"pager"}, Alternate: true})
			r.wait(SettleAfter)
			r.show(text(risky, ""))
		}, 1},
		{"what the last server had judged", func(r *run) { r.Restore(text(risky), true); r.wait(SettleAfter) }, 0},
		{"what it had not", func(r *run) { r.Restore(text(risky), false); r.wait(SettleAfter) }, 1},
		{"a gate that was lost", func(r *run) { r.Restore(text(risky, ""), true); r.found = r.Rejudge() }, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			start := time.Unix(1, 0)
			r := &run{Follower: New(start, rules.Place{Dir: "/shop", Project: "/shop"}), now: start}
			c.play(r)
			if len(r.found) != c.want || slices.ContainsFunc(r.found, func(f screen.Finding) bool { return f.Command != risky }) {
				t.Errorf("found %+v, want %d", r.found, c.want)
			}
		})
	}
}

func TestScreenKnowsASecretPrompt(t *testing.T) {
	for _, c := range []struct {
		line  string
		modes Modes
		want  bool
	}{
		{"[sudo] password for me:", Modes{}, true},
		{"Type shop to confirm:", Modes{Echoes: true}, true},
		{strings.Repeat("=", 40_000) + " Password:", Modes{Echoes: true}, true},
		{"PIN", Modes{EditsLines: true}, true},
		{"name:", Modes{EditsLines: true, Echoes: true}, false},
	} {
		if got := (Screen{Lines: []string{c.line}, Modes: c.modes}).AsksSecret(); got != c.want {
			t.Errorf("%q gave %t", c.line, got)
		}
	}
}
