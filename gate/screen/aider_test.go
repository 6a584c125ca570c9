package screen

import (
	"slices"
	"strings"
	"testing"
)

func TestAiderQuestionIsReadWholeAtEveryWidth(t *testing.T) {
	const question = "Run shell commands? (Y)es/(N)o/(S)kip all/(D)on't ask again [Yes]: "
	const above = "Like so.\n\nTokens: 2.4k sent, 9 received.\n\nrm -rf build\n\n# look\nls\n"
	for width := 20; width <= 80; width++ {
		var rows []string
		for row := range slices.Chunk([]byte(question), width) {
			rows = append(rows, string(row))
		}
		screen := above + strings.Join(rows, "\n")
		p, ok := find(screen)
		if !ok || p.Rule != "prompt.aider" || p.Command != "" || !strings.HasPrefix(p.Text, "rm -rf build\n# look\nls\nRun shell") {
			t.Errorf("at %d columns: %+v", width, p)
		}
		if p, ok := find(screen + "n"); ok {
			t.Errorf("at %d columns it is answered, but got %+v", width, p)
		}
	}
}
