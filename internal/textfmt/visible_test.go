package textfmt

import "testing"

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 日本\n":       "plain é 日本\n",
		"ls\r\x1b[Krm\x7f":   "ls␍␛[Krm␡",
		"a\u202eb\u200bc":    "a<U+202E>b<U+200B>c",
		"\u009b2J":           "<U+009B>2J",
		"r\u200dm\U000e0041": "r<U+200D>m<U+E0041>",
		"👩\u200d💻 ⚠\ufe0f":   "👩\u200d💻 ⚠\ufe0f",
		"\xff":               "\ufffd",
	} {
		if got := Visible(text); got != want {
			t.Errorf("Visible(%q) = %q, want %q", text, got, want)
		}
	}
}
