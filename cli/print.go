package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

// table says how a listing looks to a person.
type table[T any] struct {
	columns string // the headings, parted by spaces
	row     func(T) []string
	// more, if set, gives further lines for the last column.
	more func(T) []string
	// empty is said when there is nothing to list.
	empty string
}

// listing builds a command that prints a table, or JSON.
func listing[T any](a *app, use, short string, t table[T], list func(context.Context, []string) ([]T, error)) *cobra.Command {
	var asJSON bool
	c := command(use, short, func(ctx context.Context, args []string) error {
		items, err := list(ctx, args)
		if err != nil {
			return err
		}
		return t.show(a.out, items, asJSON)
	})
	jsonFlag(c, &asJSON)
	return c
}

// all lists by a method that takes nothing.
func all[T any](a *app, method rpc.Method[rpc.None, []T]) func(context.Context, []string) ([]T, error) {
	return func(ctx context.Context, _ []string) ([]T, error) { return call(ctx, a, method, rpc.None{}) }
}

func jsonFlag(c *cobra.Command, asJSON *bool) { c.Flags().BoolVar(asJSON, "json", false, "print JSON") }

// show prints the table, or one JSON array, which is never null.
func (t table[T]) show(out io.Writer, items []T, asJSON bool) error {
	if asJSON {
		return printJSON(out, append([]T{}, items...))
	}
	return t.print(out, items)
}

func (t table[T]) print(out io.Writer, items []T) error {
	if len(items) == 0 {
		_, err := fmt.Fprintln(out, t.empty)
		return err
	}
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, strings.ReplaceAll(t.columns, " ", "\t"))
	for _, item := range items {
		cells := t.row(item)
		for i, cell := range cells {
			cells[i] = textfmt.VisibleLine(cell)
			if cell == "" {
				cells[i] = "-"
			}
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
		if t.more == nil {
			continue
		}
		for _, line := range t.more(item) {
			fmt.Fprintln(columns, strings.Repeat("\t", len(cells)-1)+textfmt.VisibleLine(line))
		}
	}
	return columns.Flush()
}

func clock(t time.Time) string { return t.Local().Format(time.DateTime) }

func printJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func (a *app) println(line string) error {
	_, err := fmt.Fprintln(a.out, line)
	return err
}
