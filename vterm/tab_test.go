package vterm

import "testing"

func TestTabsAreRememberedWhereTheyPassedOverNothing(t *testing.T) {
	for output, want := range map[string]Row{
		"a\t\tb":            {Text: "a               b", Tabs: [][2]int{{1, 8}, {8, 16}}},
		"日本語x\tb":           {Text: "日本語x b", Tabs: [][2]int{{7, 8}}},
		"0123456789\r\tb":   {Text: "01234567b9"},
		"0123456789\rab\tc": {Text: "ab234567c9"},
		"\tb\rover":         {Text: "over    b"},
		"\x1b[31m\tb\x1b[m": {Text: "        \x1b[31mb\x1b[m", Tabs: [][2]int{{0, 8}}},
	} {
		equal(t, "on the screen", run(20, 2, output).Scrollback()[0], want)
		term := run(20, 2, output+"\r\n\n\n")
		term.Resize(30, 2)
		equal(t, "in history", term.Scrollback()[0], want)
	}
}
