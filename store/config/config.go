// Package config is the person's settings in config.toml: their types, their defaults,
// and the one loader.
package config

import (
	"fmt"
)

// Config is config.toml.
type Config struct {
	Policy
	Models
	// CommandGuard is false to start agents with no shims.
	CommandGuard *bool      `toml:"command_guard"`
	Supervisor   Supervisor `toml:"supervisor"`
	Keeper       Keeper     `toml:"keeper"`
	Board        Board      `toml:"board"`
	Limits       Limits     `toml:"limits"`
	UI           UI         `toml:"ui"`
	Scrollback   Scrollback `toml:"scrollback"`
	Notify       Notify     `toml:"notify"`
	Voice        Voice      `toml:"voice"`
	Hosts        []Host     `toml:"host"`
	Shell        Shell      `toml:"shell"`
	Commands     []Command  `toml:"command"`
	// Keys maps an action to the keys that run it, in place of its default ones.
	Keys   map[string][]string `toml:"keys"`
	Agents []AgentKind         `toml:"agent"`
}

// AgentKind adds a kind of agent, or changes the built-in one with its name.
type AgentKind struct {
	Name string `toml:"name"`
	// Like names a kind whose hook and defaults this one shares.
	Like     string   `toml:"like"`
	Title    string   `toml:"title"`
	Binary   string   `toml:"binary"`
	Install  string   `toml:"install"`
	Requires []string `toml:"requires"`
	Args     []string `toml:"args"`
	Model    string   `toml:"model"`
	// Hook, if set, describes its hook.
	Hook *AgentHook `toml:"hook"`
}

// UI is the [ui] section: the terminal interface's prefix keys, theme and mouse.
type UI struct {
	Prefix []string `toml:"prefix"`
	Theme  Theme    `toml:"theme"`
	Mouse  bool     `toml:"mouse"`
}

// Theme picks colours for a dark or a light terminal.
type Theme struct{ Name string }

// The themes. ThemeAuto asks the terminal.
var (
	ThemeAuto  = Theme{"auto"}
	ThemeDark  = Theme{"dark"}
	ThemeLight = Theme{"light"}
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Theme) UnmarshalText(text []byte) error {
	*t = Theme{string(text)}
	if *t != ThemeAuto && *t != ThemeDark && *t != ThemeLight {
		return fmt.Errorf(`the theme is "auto", "dark" or "light", not %q`, text)
	}
	return nil
}

// Default is what an empty config.toml gives.
func Default() Config {
	return Config{
		UI:         UI{Prefix: []string{"ctrl+b", "ctrl+space"}, Theme: ThemeAuto, Mouse: true},
		Models:     defaultModels(),
		Supervisor: defaultSupervisor(),
		Keeper:     defaultKeeper(),
		Board:      defaultBoard(),
		Limits:     defaultLimits(),
		Scrollback: Scrollback{Lines: HistoryLines{10_000}},
		Notify:     defaultNotify(),
		Voice:      defaultVoice(),
	}
}
