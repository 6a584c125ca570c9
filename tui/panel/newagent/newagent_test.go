package newagent

import (
	"slices"
	"testing"
)

func TestArgumentsAreSplitAndNeverRun(t *testing.T) {
	got, err := splitArguments(`-c 'a | b' "two words" *`)
	if want := []string{"-c", "a | b", "two words", "*"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, line := range []string{`'open`, `a | b`, `$(date)`, `<(date)`} {
		if got, err := splitArguments(line); err == nil {
			t.Errorf("%s was read as %q", line, got)
		}
	}
}
