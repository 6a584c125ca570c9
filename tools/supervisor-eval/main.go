// Supervisor-eval scores the Supervisor's reading of model-labelled excerpts, through the
// model providers in the person's own settings.
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/internal/textfmt"
	"conduit/store"
	"conduit/store/config"
	"conduit/supervisor"
)

//go:embed excerpts.toml
var excerptsFile []byte

// longestWait is how long a rate limit is waited out, once for each excerpt.
const longestWait = 2 * time.Minute

type excerpt struct {
	Name, Task, Guidance, Signal, Output string
	Class                                supervisor.Class
	Summaries, Hints                     []string
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "eval:", textfmt.Visible(err.Error()))
		os.Exit(1)
	}
}

func run() error {
	paths, err := store.Locate()
	if err != nil {
		return err
	}
	client := llm.New(config.NewLoader(paths), os.Environ(), nil)
	for _, destination := range client.Destinations() {
		fmt.Println("Sending to", destination)
	}
	return evaluate(context.Background(), client, os.Stdout)
}

func loadExcerpts() ([]excerpt, error) {
	var file struct{ Excerpt []excerpt }
	err := config.DecodeTOML("excerpts.toml", excerptsFile, &file)
	return file.Excerpt, err
}

// verdict is a label, and what the model said in its place.
type verdict struct{ labelled, said supervisor.Class }

func evaluate(ctx context.Context, model supervisor.Model, out io.Writer) error {
	excerpts, err := loadExcerpts()
	if err != nil {
		return err
	}
	counts := map[verdict]int{}
	for i, e := range excerpts {
		d, err := read(ctx, model, e)
		if retry, ok := errors.AsType[*llm.RetryError](err); ok && i > 0 && time.Until(retry.At) < longestWait {
			time.Sleep(time.Until(retry.At))
			d, err = read(ctx, model, e)
		}
		if err != nil {
			return fmt.Errorf("excerpt %d of %d (%s): %w", i+1, len(excerpts), e.Name, err)
		}
		counts[verdict{e.Class, d.class}]++
		if d.class != e.Class {
			fmt.Fprintf(out, "%s: labelled %s, read as %s. %s\n", e.Name, e.Class, d.class, textfmt.VisibleLine(d.summary))
		}
	}
	return printScore(out, counts, len(excerpts))
}

func read(ctx context.Context, model supervisor.Model, e excerpt) (*recorder, error) {
	d := &recorder{agent: api.Agent{Name: "alice", Kind: "claude", Project: "shop", State: api.Running, Task: e.Task}}
	_, err := supervisor.Read(ctx, model, supervisor.Brief{
		Agent: d.agent, Guidance: e.Guidance, Summaries: e.Summaries, Hints: e.Hints, Signal: e.Signal,
		Output: strings.Split(strings.TrimSpace(e.Output), "\n"),
	}, d)
	return d, err
}

func printScore(out io.Writer, counts map[verdict]int, total int) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	agreed := 0
	fmt.Fprint(table, "\nlabelled \\ read as")
	for _, said := range supervisor.Classes {
		fmt.Fprint(table, "\t", said)
	}
	for _, labelled := range supervisor.Classes {
		fmt.Fprint(table, "\n", labelled)
		for _, said := range supervisor.Classes {
			fmt.Fprint(table, "\t", counts[verdict{labelled, said}])
		}
		agreed += counts[verdict{labelled, labelled}]
	}
	fmt.Fprintf(table, "\n\nIt agrees with %d of %d model-made labels.\n", agreed, total)
	return table.Flush()
}

// recorder is a project of one agent and no documents, which records the report.
type recorder struct {
	agent   api.Agent
	class   supervisor.Class
	summary string
}

func (d *recorder) Report(class supervisor.Class, summary string) {
	d.class = class
	d.summary = summary
}
func (d *recorder) Propose(api.Agent, string, string) (string, error) { return "1", nil }
func (d *recorder) Agents() []api.Agent                               { return []api.Agent{d.agent} }
func (d *recorder) Summaries(string) []string                         { return nil }
func (d *recorder) ReadWiki(string) (string, error)                   { return "The wiki is empty.", nil }

func (d *recorder) ReadShared(string) (string, error) { return "The shared folder is empty.", nil }
