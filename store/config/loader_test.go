package config

import (
	"os"
	"slices"
	"strings"
	"testing"

	"conduit/store"
)

func write(t *testing.T, paths store.Paths, text string) {
	t.Helper()
	if err := os.WriteFile(paths.ConfigFile(), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestLoaderFollowsTheFile(t *testing.T) {
	paths := store.Under(t.TempDir())
	loader := NewLoader(paths)
	for _, step := range []struct {
		text, want string
		bad        bool
	}{
		{text: "keeper.name = 'Ada'", want: "Ada"},
		{text: "keeper.name = 'Eve'", want: "Eve"},
		{text: "keeper.name = ", want: "Luna", bad: true},
		{text: "keeper.name = ", want: "Luna", bad: true},
		{text: "", want: "Luna"},
	} {
		write(t, paths, step.text)
		settings, err := loader.Load()
		if settings.Keeper.Name.Text != step.want || (err != nil) != step.bad {
			t.Errorf("%q gave %q, %v", step.text, settings.Keeper.Name.Text, err)
		}
	}
}

func TestSettingsReadTheSameHoweverSaved(t *testing.T) {
	const clean = "[ui]\ntheme = \"light\"\nprefix = [\"ctrl+a\"]\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for _, text := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), utf16} {
		paths := store.Under(t.TempDir())
		write(t, paths, text)
		settings, err := NewLoader(paths).Load()
		if err != nil || settings.UI.Theme != ThemeLight || !settings.UI.Mouse || !slices.Equal(settings.UI.Prefix, []string{"ctrl+a"}) {
			t.Errorf("%q gave %+v, %v", text, settings.UI, err)
		}
	}
}

func TestBadSettingsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"[ui]\n\nmouse = maybe":    "line 3",
		"[ui]\nmouse = \"yes\"":    "line 2",
		"[ui]\nmuose = true":       `line 2: unknown setting "ui.muose"`,
		"[ui]\ntheme = \"green\"":  `line 2: the theme is "auto"`,
		"[notify]\nafter=60\n[ui]": `line 2: "60" is not a length of time`,
		"[ui]\n[ui]":               "line 2",
	} {
		paths := store.Under(t.TempDir())
		write(t, paths, text)
		if _, err := NewLoader(paths).Load(); err == nil || !strings.Contains(err.Error(), "config.toml, "+want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}
