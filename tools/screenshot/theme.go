package main

import (
	"fmt"
	"image/color"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// theme is a terminal's own colours.
type theme struct {
	foreground, background string
	palette                [16]string
}

var (
	darkTheme = theme{"#d8dae0", "#16181d", [16]string{
		"#2a2d35", "#e5686f", "#8fc274", "#e2bd6f", "#68a8ee", "#c480dc", "#5bb9c4", "#c5c8d0",
		"#6b7280", "#ff8a90", "#aee094", "#f6d68f", "#8cc2ff", "#dfa2f4", "#80d8e2", "#ffffff",
	}}
	lightTheme = theme{"#24272e", "#fcfcfa", [16]string{
		"#24272e", "#c4323c", "#2b7d33", "#936400", "#1a62c9", "#8d3fb4", "#14787f", "#b9bcc4",
		"#6b7280", "#de4a54", "#3a9643", "#b07c0a", "#357de3", "#a65acc", "#21939b", "#ffffff",
	}}
)

// colors returns a cell's foreground and background.
func (t theme) colors(style uv.Style) (foreground, background string) {
	foreground, background = t.resolve(style.Fg, t.foreground), t.resolve(style.Bg, t.background)
	if style.Attrs&uv.AttrReverse != 0 {
		return background, foreground
	}
	return foreground, background
}

func (t theme) resolve(c color.Color, fallback string) string {
	switch c := c.(type) {
	case nil:
		return fallback
	case ansi.BasicColor:
		return t.palette[c]
	case ansi.IndexedColor:
		if int(c) < len(t.palette) {
			return t.palette[c]
		}
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
