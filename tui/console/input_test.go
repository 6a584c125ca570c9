package console

import "testing"

func TestOnlyWhatCannotBeAKeyIsWaitedOn(t *testing.T) {
	for read, want := range map[string]bool{
		"": false, "a": false, "日": false, "\x1b": false, "ab\x1b": false, "\x1b[": false, "\x1b[A\x1b": false,
		"\x1b[<0;1;1M": false, "\x1b[200~a\x1b[201~\x1b": false, "\x97": false,
		"\xe6": true, "a\xe6\x97": true, "\x1b[1;": true, "\x1b[<": true, "\x1b[<0;1;1M\x1b": true, "\x1b[200~a\x1b[": true,
	} {
		var in Input
		if in.followPaste([]byte(read)); in.unfinished([]byte(read)) != want {
			t.Errorf("%q is unfinished: %t", read, !want)
		}
	}
}
