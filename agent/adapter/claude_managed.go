package adapter

import (
	"os"
	"path/filepath"
	"runtime"
)

// This file reads what an administrator has fixed for Claude Code.

func claudeManagedDir() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/ClaudeCode"
	}
	return "/etc/claude-code"
}

// claudeMCPIsManaged reports whether the list of MCP servers is fixed. Claude Code then
// exits if it is given another.
func claudeMCPIsManaged(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "managed-mcp.json"))
	return err == nil
}

// claudeHookBan says which managed setting keeps Conduit's hook from loading, if any
// does. A later file overrides an earlier one.
func claudeHookBan(dir string) string {
	dropIns, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "*.json")) // the pattern is sound
	for _, name := range []string{"allowManagedHooksOnly", "disableAllHooks"} {
		var banned bool
		for _, path := range append([]string{filepath.Join(dir, "managed-settings.json")}, dropIns...) {
			settings, _ := readObject(path) // most machines have none
			_ = member(settings, name, &banned)
		}
		if banned {
			return "no hook: your administrator has set " + name + " in " + dir + ", " + ScreenIsRead
		}
	}
	return ""
}
