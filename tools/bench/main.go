// Bench measures Conduit beside other multiplexers, each with a client attached on
// a real PTY, and prints a Markdown table with Conduit's targets. A measure that
// cannot show that its work was done fails, and gives no figure. It needs Linux.
// The method is in docs/performance.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

func main() {
	log.SetFlags(0)
	binary := flag.String("conduit", "bin/conduit", "the binary to measure")
	subjectNames := flag.String("subjects", "conduit,tmux,zellij", "the multiplexers to measure")
	measureNames := flag.String("measures", "scroll,pager,answer,echo,flood,slow,redraw,spin,spin-hidden,paint,paint-hidden,start,log,10,100,freeze", "the measures to take")
	play := flag.String("play", "", "be a pane's program, which is spinning or repainting")
	flag.Parse()
	if *play != "" {
		playAgent(*play)
	}

	subjects, errSubjects := pick(subjects(*binary), *subjectNames)
	measures, errMeasures := pick(measures, *measureNames)
	if err := errors.Join(errSubjects, errMeasures); err != nil {
		log.Fatal(err)
	}
	if err := run(installed(subjects), measures); err != nil {
		log.Fatal(err)
	}
}

// pick returns the entries that a comma-separated list names.
func pick[T any](all map[string]T, list string) (picked []T, err error) {
	for name := range strings.SplitSeq(list, ",") {
		entry, known := all[name]
		if !known {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(slices.Sorted(maps.Keys(all)), ", "))
		}
		picked = append(picked, entry)
	}
	return picked, nil
}

// run takes each measure of all subjects in a row, so that the figures which are
// compared are close in time.
func run(subjects []subject, measures []measure) (failures error) {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	go cleanUpOnSignal(dir)
	if err := writeSamples(dir); err != nil {
		return err
	}
	for _, s := range subjects {
		// A first start fills caches: the kernel's, and zellij's of compiled plugins.
		if _, err := (trial{s, dir}).inSession(scene{panes: []string{echoScript}}, func(*session) ([]float64, error) { return nil, nil }); err != nil {
			return fmt.Errorf("start %s: %w", s.name, err)
		}
	}
	printHead(subjects)
	for _, m := range measures {
		figures := map[string][]float64{}
		for _, s := range subjects {
			values, err := m.run(trial{s, dir})
			switch {
			case err == nil:
				figures[s.name] = values
			case s.name == conduitName, s.name == tmuxName:
				failures = errors.Join(failures, fmt.Errorf("%s of %s: %w", m.rows[0].label, s.name, err))
			default: // no target depends on it
				defer log.Printf("no figure for %s of %s: %v", m.rows[0].label, s.name, err)
			}
		}
		printRows(m.rows, subjects, figures)
	}
	return failures
}

// cleanUpOnSignal ends what an interrupted run has started, since servers outlive
// their terminals and one may hold an endless flood.
func cleanUpOnSignal(dir string) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	cause := <-signals
	killAll(dir)
	log.Fatal(errors.Join(errors.New(cause.String()), os.RemoveAll(dir)))
}
