package adapter

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"conduit/store"
)

// codexIsSandboxed reports whether Codex will run commands in its own sandbox, as it does
// unless its arguments or its settings say otherwise.
func codexIsSandboxed(l *Launch) bool {
	const noSandbox = "danger-full-access"
	if slices.ContainsFunc(l.Args, func(arg string) bool {
		return arg == "--yolo" || arg == "--dangerously-bypass-approvals-and-sandbox" || strings.HasSuffix(strings.Trim(arg, `"'`), noSandbox)
	}) {
		return false
	}
	var settings struct {
		SandboxMode string `toml:"sandbox_mode"`
	}
	text, _ := store.ReadText(filepath.Join(cmp.Or(l.Env.Get("CODEX_HOME"), l.Env.Get("HOME")+"/.codex"), "config.toml"))
	_ = toml.Unmarshal(text, &settings) // Codex says what is wrong with it
	chosenByFlag := slices.ContainsFunc(l.Args, func(arg string) bool {
		return arg == "-s" || arg == "--full-auto" || strings.HasPrefix(arg, "--sandbox")
	})
	return chosenByFlag || settings.SandboxMode != noSandbox
}
