package main

import (
	"fmt"
	"strings"
)

// row is a line of the table.
type row struct {
	label  string
	target target
}

// target is the most that Conduit's figure may be: a multiple of tmux's, or a
// fixed limit. The zero target is none.
type target struct{ timesTmux, limit float64 }

// judge says what the target is and, if the figures are there, whether it is met.
func (t target) judge(conduit, tmux []float64, i int) (goal, verdict string) {
	switch {
	case t.limit > 0:
		goal = fmt.Sprintf("under %g", t.limit)
		if conduit != nil {
			verdict = met(conduit[i] < t.limit)
		}
	case t.timesTmux > 0:
		goal = fmt.Sprintf("%g × tmux", t.timesTmux)
		if conduit != nil && tmux != nil {
			verdict = fmt.Sprintf("%s, %.2f ×", met(conduit[i] <= t.timesTmux*tmux[i]), conduit[i]/tmux[i])
		}
	}
	return goal, verdict
}

func met(yes bool) string {
	if yes {
		return "yes"
	}
	return "**no**"
}

func printHead(subjects []subject) {
	titles := []string{""}
	rule := []string{"---"}
	for _, s := range subjects {
		titles = append(titles, s.title)
		rule = append(rule, "--:")
	}
	printCells(append(titles, "Target", "Met"))
	printCells(append(rule, "---", "---"))
}

// printRows leaves a cell empty where a subject has no figures.
func printRows(rows []row, subjects []subject, figures map[string][]float64) {
	for i, r := range rows {
		cells := []string{r.label}
		for _, s := range subjects {
			cell := ""
			if values := figures[s.name]; values != nil {
				cell = format(values[i])
			}
			cells = append(cells, cell)
		}
		goal, verdict := r.target.judge(figures[conduitName], figures[tmuxName], i)
		printCells(append(cells, goal, verdict))
	}
}

func printCells(cells []string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

func format(value float64) string {
	switch {
	case value == 0 || value >= 100:
		return fmt.Sprintf("%.0f", value)
	case value >= 10:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2f", value)
}
