package main

import (
	"fmt"
	"strings"
)

// A font's line and block characters stop short of the cell's edges, so they are
// drawn here, as terminals do.

// arms gives the thickness of a character's left, right, upper and lower arm.
var arms = map[string][4]int{
	"─": {1, 1, 0, 0}, "│": {0, 0, 1, 1}, "┌": {0, 1, 0, 1}, "┐": {1, 0, 0, 1}, "└": {0, 1, 1, 0}, "┘": {1, 0, 1, 0},
	"├": {0, 1, 1, 1}, "┤": {1, 0, 1, 1}, "┬": {1, 1, 0, 1}, "┴": {1, 1, 1, 0}, "┼": {1, 1, 1, 1},
	"━": {3, 3, 0, 0}, "┃": {0, 0, 3, 3}, "┏": {0, 3, 0, 3}, "┓": {3, 0, 0, 3}, "┗": {0, 3, 3, 0}, "┛": {3, 0, 3, 0},
	"┣": {0, 3, 3, 3}, "┫": {3, 0, 3, 3}, "┳": {3, 3, 0, 3}, "┻": {3, 3, 3, 0}, "╋": {3, 3, 3, 3},
	"╴": {1, 0, 0, 0}, "╶": {0, 1, 0, 0}, "╵": {0, 0, 1, 0}, "╷": {0, 0, 0, 1},
}

// paths holds the rounded corners, the double lines, and two signs of Claude
// Code's that the font lacks.
var paths = map[string]string{
	"╭": "M4.5 21V15.5q0-5 5-5H10", "╮": "M4.5 21V15q0-4.5-4.5-4.5",
	"╰": "M4.5 0V5.5q0 5 5 5H10", "╯": "M4.5 0V6q0 4.5-4.5 4.5",
	"═": "M0 8.5H10M0 12.5H10", "║": "M2.5 0V21M6.5 0V21",
	"╔": "M2.5 21V8.5H10M6.5 21V12.5H10", "╗": "M6.5 21V8.5H0M2.5 21V12.5H0",
	"╚": "M2.5 0V12.5H10M6.5 0V8.5H10", "╝": "M6.5 0V12.5H0M2.5 0V8.5H0",
	"⎿": "M4.5 2V15.5H10", "⏵": "M3 7L8 10.5L3 14ZM4 8.5L6.5 10.5L4 12.5ZM5 9V12",
}

// quadrants lists the characters that fill the upper left, upper right, lower
// left and lower right of their cell.
var quadrants = [4]string{"▀▘▙▚▛▜", "▀▐▝▛▜▞▟", "▖▙▛▞▟", "▐▗▙▚▜▟"}

// shape returns the drawing of a line or block character, or else nothing.
func shape(char string) (svg string) {
	const midX, midY = 4, 10
	if path, ok := paths[char]; ok {
		return fmt.Sprintf(`<path class="line" d="%s"/>`, path)
	}
	if arm, ok := arms[char]; ok {
		left := arm[0]
		right := arm[1]
		up := arm[2]
		down := arm[3]
		lap := max(left, right, up, down) / 2
		return box(0, midY-left/2, midX+1+lap, left) + box(midX-lap, midY-right/2, cellWidth-midX+lap, right) +
			box(midX-up/2, 0, up, midY+1+lap) + box(midX-down/2, midY-lap, down, cellHeight-midY+lap)
	}
	for _, r := range char {
		switch {
		case r >= '▁' && r <= '█':
			height := cellHeight * int(r-'▁'+1) / 8
			return box(0, cellHeight-height, cellWidth, height)
		case r >= '▉' && r <= '▏':
			return box(0, 0, cellWidth*int('▏'-r+1)/8, cellHeight)
		}
		for i, filled := range quadrants {
			if strings.ContainsRune(filled, r) {
				svg += box(i%2*cellWidth/2, i/2*midY, cellWidth/2, midY+i/2)
			}
		}
	}
	return svg
}

func box(x, y, width, height int) string {
	if width == 0 || height == 0 {
		return ""
	}
	return fmt.Sprintf(`<rect class="solid" x="%d" y="%d" width="%d" height="%d"/>`, x, y, width, height)
}
