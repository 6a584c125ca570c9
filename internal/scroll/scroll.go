// Package scroll finds the rows that have moved between two pictures, so that they need
// not be sent again.
package scroll

// Shift moves the rows [Top, Bottom) up by By rows, or down if that is negative. What
// leaves the range is lost, and what comes in is blank.
type Shift struct{ Top, Bottom, By int }

// maxBy bounds the search on a very tall screen.
const maxBy = 100

// Find returns the shift of before that leaves fewest rows to draw for after, and how
// many it saves. Both have the same length. The zero value is a blank row, which costs
// nothing to draw.
func Find[Row comparable](before, after []Row) (best Shift, saved int) {
	var blank Row
	// kept[y] counts the rows above y that need no drawing as they are.
	kept := make([]int, len(after)+1)
	for y, row := range after {
		kept[y+1] = kept[y]
		if row != blank && row == before[y] {
			kept[y+1]++
		}
	}
	for distance := 1; distance < min(len(after), maxBy); distance++ {
		for _, by := range [...]int{distance, -distance} {
			first := max(-by, 0)
			// sum is what is saved by moving the rows that end up in [start, y].
			sum, start := 0, first
			for y := first; y < len(after)-max(by, 0); y++ {
				if sum <= 0 {
					sum, start = 0, y
				}
				sum -= kept[y+1] - kept[y]
				if after[y] == blank || after[y] != before[y+by] {
					continue
				}
				sum++
				s := Shift{Top: start + min(by, 0), Bottom: y + 1 + max(by, 0), By: by}
				blanked := kept[start] - kept[s.Top] + kept[s.Bottom] - kept[y+1]
				if sum-blanked > saved {
					best, saved = s, sum-blanked
				}
			}
		}
	}
	return best, saved
}

// Apply moves rows. A shift that does not fit them does nothing.
func Apply[Row any](s Shift, rows []Row) {
	if s.Top < 0 || s.Top > s.Bottom || s.Bottom > len(rows) || s.By > s.Bottom-s.Top || s.By < s.Top-s.Bottom {
		return
	}
	rows = rows[s.Top:s.Bottom]
	if s.By > 0 {
		moved := copy(rows, rows[s.By:])
		clear(rows[moved:])
	} else {
		copy(rows[-s.By:], rows)
		clear(rows[:-s.By])
	}
}
