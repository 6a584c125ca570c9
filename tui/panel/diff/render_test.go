package diff

import (
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"conduit/internal/api"
	"conduit/internal/glyph"
	"conduit/tui/draw"
	"conduit/tui/highlight"
	"conduit/tui/widget"
)

func viewOf(lines ...string) *View {
	v := &View{}
	v.Show(api.Diff{Files: []api.FileDiff{{Path: "a.go", Hunks: []api.Hunk{{Old: 1, New: 1, Lines: lines}}}}})
	return v
}

func themeOf(dark bool, profile colorprofile.Profile) draw.Theme {
	theme := draw.NewTheme(dark)
	theme.Profile = profile
	return theme
}

// cellsWhere draws a view, and returns the text of the cells that have some style.
func cellsWhere(v *View, theme draw.Theme, has func(glyph.Style) bool) (text string) {
	surface := &draw.Surface{Theme: theme}
	v.Draw(surface.Begin(image.Pt(40, 10)))
	for y := range 10 {
		for _, cell := range surface.Cells.Row(y) {
			if has(cell.Pen.Style()) {
				text += string(cell.AppendText(nil))
			}
		}
	}
	return text
}

func TestChangedWordsStandOutInEveryThemeEvenUnderTheCursor(t *testing.T) {
	for name, theme := range map[string]draw.Theme{
		"dark": themeOf(true, colorprofile.TrueColor), "light": themeOf(false, colorprofile.TrueColor),
		"256": themeOf(true, colorprofile.ANSI256), "16": themeOf(true, colorprofile.ANSI), "none": draw.PlainTheme(),
	} {
		v := viewOf("-sum += item.Price", `\ No newline at end of file`, "+sum += item.Cost")
		v.move(last)
		got := cellsWhere(v, theme, func(s glyph.Style) bool {
			return s.Attrs&^(glyph.Bold|glyph.Faint) != 0 || (sameColor(s.Bg, codeLook(&theme, '+').strong) || sameColor(s.Bg, codeLook(&theme, '-').strong))
		})
		if got != "PriceCost" {
			t.Errorf("%s: %q stands out", name, got)
		}
		if colored := cellsWhere(v, theme, func(s glyph.Style) bool { return s.Fg != 0 || s.Bg != 0 }); theme.Plain && colored != "" {
			t.Errorf("%q has colour", colored)
		}
	}
}

func sameColor(a glyph.Color, b color.Color) bool { return a != 0 && a == glyph.ColorOf(b) }

func TestSyntaxOfEachSideIsReadApart(t *testing.T) {
	theme := themeOf(true, colorprofile.TrueColor)
	keyword := codeLook(&theme, ' ').text[highlight.Keyword].Fg
	v := viewOf("-/* go", "-if", "+for", " return")
	if got := cellsWhere(v, theme, func(s glyph.Style) bool { return sameColor(s.Fg, keyword) }); got != "forreturn" {
		t.Errorf("the keywords are %q", got)
	}
}

func TestSearchShowsAMatchFarIntoALongLine(t *testing.T) {
	v := viewOf("+" + strings.Repeat("é(1),", 100_000) + "Needle" + strings.Repeat(" x", 1000))
	v.setPattern(widget.SearchPattern("needle"))
	v.goToMatch(0, 1)
	if got := cellsWhere(v, draw.PlainTheme(), func(s glyph.Style) bool { return s.Attrs&glyph.Reverse != 0 }); got != "Needle" {
		t.Errorf("%q is marked", got)
	}
}

func TestEditorOpensAtTheLineInTheFileAsItIs(t *testing.T) {
	v := viewOf(" a", "+b", "+c", " d", "-e", " f")
	var got []int
	for range v.rows {
		got = append(got, v.lineToEdit())
		v.move(down)
	}
	if fmt.Sprint(got) != "[2 2 1 2 3 4 5 5]" {
		t.Errorf("the lines are %v", got)
	}
}

// A diff at its limit of 4 MB, in files at their limit of 1 MB.
func BenchmarkView(b *testing.B) {
	var edited []string
	for i := range 10_000 {
		line := fmt.Sprintf("\tsum += price(items[%d], \"net\") // one of them", i)
		edited = append(edited, "-"+line, "+"+strings.Replace(line, "net", "gross", 1), " }")
	}
	for name, lines := range map[string][]string{"lines": edited, "minified": {"+" + strings.Repeat(`f(1,"a");`, 110_000)}} {
		file := api.FileDiff{Path: "a.go", Hunks: []api.Hunk{{Old: 1, New: 1, Lines: lines}}}
		diff := api.Diff{Files: []api.FileDiff{file, file, file, file}}
		surface := &draw.Surface{Theme: themeOf(true, colorprofile.TrueColor)}
		v := &View{}
		for _, step := range []struct {
			name string
			do   func()
		}{
			{"open", func() { v.Show(diff) }},
			{"down", func() { v.move(down) }},
			{"page", func() { v.rendered = nil }},
			{"search", func() { v.setPattern(widget.SearchPattern("absent")) }},
		} {
			b.Run(name+"/"+step.name, func(b *testing.B) {
				for b.Loop() {
					step.do()
					v.Draw(surface.Begin(image.Pt(180, 50)))
				}
			})
		}
	}
}
