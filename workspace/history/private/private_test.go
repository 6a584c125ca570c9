package private

import "testing"

func TestFilterKnowsNamesLinesAndValues(t *testing.T) {
	f := NewFilter(t.Context(), t.TempDir())
	f.Add("/shop/.env", []string{`TOKEN="swordfish"`, "}", "N=1"})
	for text, want := range map[string]bool{"cat ./.env": true, `{"path":"/shop/.env"}`: true, "cat .env.example": false} {
		if f.NamedIn(text) != want {
			t.Errorf("NamedIn(%q) is %t", text, !want)
		}
	}
	if got := f.Mask(`TOKEN="swordfish" } N=1 swordfish`); got != Masked+" } N=1 "+Masked {
		t.Errorf("it is masked as %q", got)
	}
}
