package e2e

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"conduit/e2e/harness"
)

// viewer is a person at a terminal of some size, who can tap and swipe.
type viewer struct {
	*harness.Terminal
	s          *harness.Sandbox
	cols, rows int
}

func viewing(s *harness.Sandbox, cols, rows int, args ...string) *viewer {
	return &viewer{s.Attach(cols, rows, args...), s, cols, rows}
}

func (v *viewer) narrow() bool { return v.cols < 64 }

func (v *viewer) rotate(cols, rows int) {
	v.cols, v.rows = cols, rows
	v.Resize(cols, rows)
}

func (v *viewer) tap(text string) { v.Click(v.Find(text)) }

// letters is text without what wrapping adds to it: spaces, breaks and borders.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '│' || r == '┃' {
			return -1
		}
		return r
	}, text)
}

// reads swipes down and up until each text has been whole on the screen, inside
// the box of that title if one is given.
func (v *viewer) reads(title string, texts ...string) {
	texts = slices.Clone(texts)
	notches := max(v.rows/2-5, 1)
	last := ""
	for swipes := 0; len(texts) > 0; swipes++ {
		v.s.Until(fmt.Sprintf("%q can be read at %d columns", texts, v.cols), func() bool {
			seen, _ := boxed(v.Screen(), title)
			texts = slices.DeleteFunc(texts, func(text string) bool { return strings.Contains(letters(seen), letters(text)) })
			moved := seen != last && strings.ContainsAny(seen, "↓↑") && swipes < 300
			if moved {
				last = seen
			}
			return moved || len(texts) == 0
		})
		if notches > 0 && !strings.Contains(last, "↓") || notches < 0 && !strings.Contains(last, "↑") {
			notches = -notches
		}
		if len(texts) > 0 {
			_, y := v.Find(title)
			v.Wheel(v.cols/2, y+1, notches)
		}
	}
}

// hint turns the pages of the hint bar until it has the text.
func (v *viewer) hint(text string) {
	turned := ""
	v.s.Until(fmt.Sprintf("the hint bar offers %q at %d columns", text, v.cols), func() bool {
		rows := strings.Split(v.Screen(), "\n")
		bar := rows[len(rows)-1]
		found := strings.Contains(bar, text)
		if before, _, paged := strings.Cut(bar, "more…"); !found && paged && bar != turned {
			turned = bar
			v.Click(ansi.StringWidth(before), len(rows)-1)
		}
		return found
	})
}

// cells returns a screen's rows, with a zero after each wide character.
func cells(screen string) (grid [][]rune) {
	for line := range strings.SplitSeq(screen, "\n") {
		var row []rune
		for _, r := range line {
			row = append(row, r)
			if ansi.StringWidth(string(r)) == 2 {
				row = append(row, 0)
			}
		}
		grid = append(grid, row)
	}
	return grid
}

// boxed returns the text of the last box that has a title in its top border, and
// whether its four sides are straight. With no title it returns the screen.
func boxed(screen, title string) (text string, straight bool) {
	if title == "" {
		return screen, true
	}
	grid := cells(screen)
	for top, row := range slices.Backward(grid) {
		before, _, found := strings.Cut(string(row), title)
		corner := strings.LastIndex(before, "╭")
		if !found || corner < 0 {
			continue
		}
		left := len([]rune(before[:corner]))
		right := left + slices.Index(row[left:], '╮')
		for y := top; y < len(grid) && left < right && right < len(grid[y]); y++ {
			text += strings.ReplaceAll(string(grid[y][left:right+1]), "\x00", "") + "\n"
			if sides := string(grid[y][left]) + string(grid[y][right]); y > top && sides != "││" {
				return text, sides == "╰╯"
			}
		}
		break
	}
	return text, false
}

// cutShort returns the first of some sentences that ends on the screen in the
// middle of a word, with no mark and no sequel on the next row.
func cutShort(screen string, sentences ...string) string {
	const telling = 12
	for _, sentence := range sentences {
		for _, rest := range strings.Split(screen, sentence[:telling])[1:] {
			n := telling
			for ; n < len(sentence) && n-telling < len(rest) && rest[n-telling] == sentence[n]; n++ {
			}
			if n == len(sentence) || sentence[n] == ' ' || sentence[n-1] == ' ' || strings.HasPrefix(rest[n-telling:], "…") {
				continue
			}
			if !strings.Contains(letters(rest), letters(sentence[telling:])) {
				return sentence[:n]
			}
		}
	}
	return ""
}
