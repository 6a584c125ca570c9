package adapter

import (
	_ "embed"
	"sync"

	"conduit/store/config"
)

//go:embed qwen.toml
var qwenDescription []byte

// qwenKind has no code of its own. Its description is read on first use, and not as the
// binary starts.
var qwenKind = sync.OnceValue(func() Kind {
	var settings config.Config
	err := config.DecodeTOML("qwen.toml", qwenDescription, &settings)
	if err != nil {
		panic(err)
	}
	entry := settings.Agents[0]
	kind, err := Kind{Name: entry.Name, Title: entry.Title, Binary: entry.Binary, Install: entry.Install}.WithHook(entry.Hook)
	if err != nil {
		panic(err)
	}
	kind.Versions.Oldest = "0.24.4"
	return kind
})
