package evidence

import (
	"fmt"
	"strings"
	"testing"

	"conduit/internal/api"
)

func TestRenderKeepsEveryPartWithinItsSize(t *testing.T) {
	key := "ghp_" + strings.Repeat("Ab3d", 9)
	file := File{FileDiff: api.FileDiff{Path: "age.go", Hunks: []api.Hunk{{Lines: []string{"-age < 30", "+age > 30"}}}}}
	for _, calls := range []int{1, 40, 3000} {
		turn := Turn{Number: 3, Ended: true, Prompt: "Tidy it", Reply: "All tests pass.", Files: []File{file}}
		for i := range calls {
			result := strings.Repeat(key+" é\n", max(1, 200/calls)) + fmt.Sprint("FAIL ", i+1)
			turn.Calls = append(turn.Calls, Call{Tool: "Bash", Text: "make", Finished: true, Result: result})
		}
		text := turn.Render(4000)
		for _, want := range []string{"Turn 3", "Tidy it", "1. Bash: make", fmt.Sprintf("FAIL %d\n", calls), "+age > 30", "All tests pass."} {
			if !strings.Contains(text, want) {
				t.Errorf("with %d calls it lacks %q", calls, want)
			}
		}
		if len(text) > 4000 || strings.Contains(text, "Ab3d") {
			t.Errorf("with %d calls it has %d bytes:\n%s", calls, len(text), text)
		}
	}
}
