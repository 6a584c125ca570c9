package vterm

import (
	"image/color"
	"testing"
)

func TestReplies(t *testing.T) {
	for query, want := range map[string]string{
		"\x1b[c":                            "\x1b[?62;22;52c",
		"\x1b[>c":                           "\x1b[>1;10;0c",
		"\x1b[>1;10;0c":                     "",
		"\x1b[>0q":                          "\x1bP>|conduit\x1b\\",
		"\x1b[5n":                           "\x1b[0n",
		"\x1b[3;9r\x1b[?6h\x1b[2;4H\x1b[6n": "\x1b[2;4R",
		"\x1b[?6n":                          "\x1b[?1;1R",
		"\x1b[?996n":                        "\x1b[?997;1n",
		"\x1b[8$p":                          "\x1b[8;0$y",
		"\x1b[?1007$p":                      "\x1b[?1007;1$y",
		"\x1b[?1016$p":                      "\x1b[?1016;0$y",
		"\x1b[?2026$p":                      "\x1b[?2026;2$y",
		"\x1b[?2027$p":                      "\x1b[?2027;3$y",
		"\x1b[?1049h\x1b[?1049$p":           "\x1b[?1049;1$y",
		"\x1b[?u":                           "\x1b[?0u",
		"\x1b[>1u\x1b[>7u\x1b[<u\x1b[?u":    "\x1b[?1u",
		"\x1b[>1u\x1b[=4;2u\x1b[?u":         "\x1b[?5u",
		"\x1b[>1u\x1b[<9u\x1b[?u":           "\x1b[?0u",
		"\x1b[>1u\x1b[?1049h\x1b[?u":        "\x1b[?0u",
		"\x1b[>4;2m\x1b[?4m":                "\x1b[>4;2m",
		"\x1b[14t\x1b[16t\x1b[18t":          "\x1b[4;384;640t\x1b[6;16;8t\x1b[8;24;80t",
		"\x1b]4;196;?;999;?\a":              "\x1b]4;196;rgb:ffff/0000/0000\a",
		"\x1b]10;?;?\x1b\\":                 "\x1b]10;rgb:e5e5/e5e5/e5e5\x1b\\\x1b]11;rgb:1e1e/1e1e/1e1e\x1b\\",
		"\x1b]12;?\a":                       "\x1b]12;rgb:e5e5/e5e5/e5e5\a",
		"\x1b]7501;?\x1b\\":                 "\x1b]7501;?\x1b\\",
		"\x1b[4:3m\x1bP$qm\x1b\\":           "\x1bP1$r0;4:3m\x1b\\",
		"\x1bP+q4d73\x1b\\":                 "\x1bP0+r\x1b\\",

		"\x1b]52;c;?\a\x1b]0;secret\a\x1b[21t":                          "",
		"\x1b]66;w=1; \x1b\\\x1b]99;i=1:p=?;\x1b\\\x1b]1337;Caps\a":     "",
		"\x1bPtmux;\x1b\x1b_Gi=31,a=q;AAAA\x1b\x1b\\\x1b\\\x1bkx\x1b\\": "",
	} {
		term := run(80, 24, query)
		if got := term.replies.String(); got != want {
			t.Errorf("%q is answered %q, want %q", query, got, want)
		}
		if row := term.Row(term.Cursor().Y); row != "" {
			t.Errorf("%q printed %q", query, row)
		}
	}
}

func TestSubscriptions(t *testing.T) {
	term := run(80, 24, "")
	term.SetColors(color.White, color.Black)
	term.Resize(70, 20)
	term.feed("\x1b[?2031h\x1b[?2048h")
	term.SetColors(color.Black, color.White)
	term.SetColors(nil, color.White)
	term.Resize(10, 5)
	term.feed("\x1b]11;?\a")
	equal(t, "replies", term.replies.String(),
		"\x1b[48;20;70;320;560t\x1b[?997;2n\x1b[48;5;10;80;80t\x1b]11;rgb:ffff/ffff/ffff\a")
}

func TestEvents(t *testing.T) {
	var events []string
	note := func(event string) { events = append(events, event) }
	term := New(20, 2)
	term.SetHandler(Handler{
		Cleared:   func() { note("cleared") },
		Bell:      func() { note("bell") },
		Title:     note,
		Clipboard: note,
		Status:    func(s Status) { note(s.State) },
	})
	term.feed("\x1b]2;one\u009b\a\x1b[22t\x1b]0;two\a\x1b[23t\a\x1b]52;c;aGk=\a\x1b]52;c;?\a\x1b]7501;state=done:id=a\a\x1b[3J\x1bc")
	equal(t, "events", events, []string{"one", "two", "one", "bell", "hi", "done", "cleared", "cleared"})
}

func TestStatus(t *testing.T) {
	term := New(20, 2)
	for _, step := range []struct {
		record string
		want   Status
	}{
		{"state=blocked:kind=permission:id=startup/trust", Status{State: "blocked", Kind: "permission", ID: "startup/trust"}},
		{"state=error:app=claude-code:msg=YQobYg==", Status{State: "error", Message: "a b"}},
		{"state=done", Status{State: "done"}},
		{"state=working:id=a:title=eA==", Status{State: "done"}},
		{"state=blocked:id=a", Status{State: "blocked", ID: "a"}},
		{"state=done:id=b", Status{State: "blocked", ID: "a"}},
		{"state=working:id=a", Status{State: "done"}},
		{"nonsense", Status{State: "done"}},
	} {
		term.feed("\x1b]7501;" + step.record + "\x1b\\")
		equal(t, "after "+step.record, term.Status(), step.want)
	}
}

func TestModesAndCursor(t *testing.T) {
	term := run(20, 2, "\x1b[?1049;1003;2004;1004;2026h\x1b[?25l\x1b[5 q")
	equal(t, "modes", term.Modes(), Modes{true, true, true, true, true, true})
	equal(t, "cursor", term.Cursor(), Cursor{Shape: 5})
	term.feed("\x1bc")
	equal(t, "modes after a reset", term.Modes(), Modes{})
	equal(t, "cursor after a reset", term.Cursor(), Cursor{Visible: true})
}
