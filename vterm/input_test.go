package vterm

import (
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
)

func TestNamedKeys(t *testing.T) {
	for modes, keys := range map[string]map[string]string{
		"": {
			"Enter": "\r", "S-Enter": "\n", "M-Enter": "\x1b\r", "Escape": "\x1b", "Space": " ", "Tab": "\t",
			"BTab": "\x1b[Z", "BSpace": "\x7f", "C-BSpace": "\b", "M-BSpace": "\x1b\x7f",
			"C-c": "\x03", "^C": "\x03", "C-o": "\x0f", "C-Space": "\x00", "C-]": "\x1d", "C-/": "\x1f",
			"M-x": "\x1bx", "M-X": "\x1bX", "M-<": "\x1b<", "M--": "\x1b-", "C-M-a": "\x1b\x01", "S-a": "A",
			"Up": "\x1b[A", "M-Left": "\x1b[1;3D", "Home": "\x1b[H", "PPage": "\x1b[5~", "C-DC": "\x1b[3;5~",
			"F1": "\x1bOP", "S-F1": "\x1b[1;2P", "f5": "\x1b[15~",
		},
		"\x1b[?1h":   {"Up": "\x1bOA", "End": "\x1bOF", "C-Up": "\x1b[1;5A"},
		"\x1b[>4;1m": {"S-Enter": "\x1b[27;2;13~", "C-c": "\x03", "M-x": "\x1bx", "C-,": "\x1b[27;5;44~"},
		"\x1b[>4;2m": {"S-Enter": "\x1b[27;2;13~", "C-c": "\x1b[27;5;99~", "S-a": "A", "BTab": "\x1b[Z", "Enter": "\r"},
		"\x1b[>5u\x1b[>4;2m\x1b[?1h": {
			"S-Enter": "\x1b[13;2u", "Enter": "\r", "Escape": "\x1b[27u", "C-c": "\x1b[99;5u", "BTab": "\x1b[9;2u",
			"M-X": "\x1b[120:88;4u", "S-a": "A", "BSpace": "\x7f", "Up": "\x1b[A", "F3": "\x1b[13~",
		},
		"\x1b[>31u": {"Enter": "\x1b[13u", "S-a": "\x1b[97:65;2;65u", "Space": "\x1b[32;1;32u"},
	} {
		term := run(10, 2, modes)
		for name, want := range keys {
			key, ok := ParseKey(name)
			if got := string(term.EncodeKey(key)); !ok || got != want {
				t.Errorf("after %q, %s (known: %v) sends %q, want %q", modes, name, ok, got, want)
			}
		}
	}
}

func TestLiteralTextIsNoKey(t *testing.T) {
	for _, text := range []string{"", "a", "é", "hello", "C-", "x-y", "C-hello", "F99", "-", "^", "M-\xff"} {
		if key, ok := ParseKey(text); ok {
			t.Errorf("%q is read as %v", text, key)
		}
	}
}

// A key that the client decodes goes on as it came to a program in the same mode.
func TestDecodedKeysPassThrough(t *testing.T) {
	for modes, inputs := range map[string][]string{
		"":         {"a", "A", "<", "É", "日", "👩‍💻", " ", "\x00", "\x07", "\n", "\x1c", "\x1f", "\x1bB", "\x1b[1;3A", "\x1b[24~"},
		"\x1b[>7u": {"\x1b[13;2u", "\x1b[111;5u", "\x1b[97;5:2u", "\x1b[1089::99;5u", "\x1b[97;9u", "!"},
	} {
		term := run(10, 2, modes)
		for _, input := range inputs {
			_, event := new(uv.EventDecoder).Decode([]byte(input))
			key, _ := event.(uv.KeyPressEvent)
			if got := string(term.EncodeKey(uv.Key(key))); got != input {
				t.Errorf("after %q, %q (%#v) is sent as %q", modes, input, event, got)
			}
		}
	}
}

func TestKeysWithoutALegacyForm(t *testing.T) {
	for key, want := range map[uv.Key]string{
		{Code: 'с', BaseCode: 'c', Mod: uv.ModCtrl}: "\x03",
		{Code: 'a', Text: "A", Mod: uv.ModCapsLock}: "A",
		{Code: uv.KeyKpEnter, Mod: uv.ModNumLock}:   "\r",
		{Code: uv.KeyKp7}:                                "7",
		{Code: 'v', Mod: uv.ModSuper}:                    "",
		{Code: uv.KeyLeftShift, Mod: uv.ModShift}:        "",
		{Code: '1', ShiftedCode: '!', Mod: uv.ModShift}:  "!",
		{Code: uv.KeyEnter, Mod: uv.ModCtrl, Text: "\r"}: "\r",
	} {
		if got := string(New(10, 2).EncodeKey(key)); got != want {
			t.Errorf("%#v sends %q, want %q", key, got, want)
		}
	}
}

func TestMouse(t *testing.T) {
	left := uv.Mouse{X: 2, Y: 1, Button: uv.MouseLeft}
	wheel := uv.MouseWheelEvent{Button: uv.MouseWheelDown}
	for _, c := range []struct {
		modes string
		event uv.MouseEvent
		want  string
	}{
		{"", uv.MouseClickEvent(left), ""},
		{"", wheel, ""},
		{"\x1b[?1049h", wheel, "\x1b[B\x1b[B\x1b[B"},
		{"\x1b[?1049;1h", uv.MouseWheelEvent{Button: uv.MouseWheelUp}, "\x1bOA\x1bOA\x1bOA"},
		{"\x1b[?1049h\x1b[?1007l", wheel, ""},
		{"\x1b[?9h", uv.MouseReleaseEvent(left), ""},
		{"\x1b[?1000h", uv.MouseClickEvent(left), "\x1b[M #\""},
		{"\x1b[?1000h", uv.MouseReleaseEvent(left), "\x1b[M##\""},
		{"\x1b[?1000h", uv.MouseClickEvent{X: 280, Button: uv.MouseLeft}, "\x1b[M \xff!"},
		{"\x1b[?1000;1006h", uv.MouseMotionEvent(left), ""},
		{"\x1b[?1000;1006h", uv.MouseReleaseEvent(left), "\x1b[<0;3;2m"},
		{"\x1b[?1000;1006h", wheel, "\x1b[<65;1;1M"},
		{"\x1b[?1000;1006h", uv.MouseClickEvent{Button: uv.MouseRight, Mod: uv.ModCtrl}, "\x1b[<18;1;1M"},
		{"\x1b[?1002;1006h", uv.MouseMotionEvent{X: -4, Y: 99, Button: uv.MouseLeft}, "\x1b[<32;1;5M"},
		{"\x1b[?1002;1006h", uv.MouseMotionEvent{}, ""},
		{"\x1b[?1003;1006h", uv.MouseMotionEvent{}, "\x1b[<35;1;1M"},
		{"\x1b[?1003h\x1b[?1000l", uv.MouseClickEvent(left), ""},
	} {
		if got := string(run(300, 5, c.modes).EncodeMouse(c.event)); got != c.want {
			t.Errorf("after %q, %#v sends %q, want %q", c.modes, c.event, got, c.want)
		}
	}
}

func TestPasteAndFocus(t *testing.T) {
	const text = "a\r\n日\n\t\x1b[20\x1b[201~1~\u009b201~\x03"
	term := New(10, 2)
	equal(t, "plain paste", string(term.EncodePaste(text)), "a\r日\r\t[20[201~1~201~")
	equal(t, "focus unasked", term.EncodeFocus(true), nil)
	term.feed("\x1b[?2004;1004h")
	equal(t, "bracketed paste", string(term.EncodePaste(text)), "\x1b[200~a\r日\r\t[20[201~1~201~\x1b[201~")
	equal(t, "focus", string(term.EncodeFocus(true))+string(term.EncodeFocus(false)), "\x1b[I\x1b[O")
}
