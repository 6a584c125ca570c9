package dispatch

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/board"
	"conduit/board/worker"
)

// phase is a stretch of a card's time, in the Timekeeper's words.
type phase string

const (
	// waiting lasts from when a card is ready until it is marked running.
	waiting phase = "dispatch_wait"
	// launching then lasts until its pane has started.
	launching phase = "launch"
	// booting is all of a worker's time, unless it reports its turn.
	booting phase = "boot"
	// ingesting is conductor-board's, and is never measured. Its time is part of working.
	ingesting phase = "ingest"
	// working lasts from when the agent takes its prompt until its last reply.
	working phase = "work"
	// leaving then lasts until it exits.
	leaving phase = "teardown"
	// checking lasts from when the card is handed in until it has its verdict, and has landed.
	checking phase = "check"
)

var phases = []phase{waiting, launching, booting, ingesting, working, leaving, checking}

// cardTiming sums the spans of all a card's attempts, and has the stamps of its last.
type cardTiming struct {
	Index    int    `json:"index"`
	Title    string `json:"title"`
	ExitCode *int   `json:"exit_code"`
	Stamps   struct {
		Ready   board.Time `json:"ready"`
		Claimed board.Time `json:"claimed"`
		Spawned board.Time `json:"spawned"`
		Exited  board.Time `json:"exited"`
	} `json:"stamps"`
	Spans   map[phase]int64 `json:"spans"`
	Prewarm bool            `json:"prewarm"`
	// Bracketed means that the worker reported when its turn began and ended.
	Bracketed bool  `json:"bracketed"`
	WallMS    int64 `json:"wall_ms"`
}

type phaseTotal struct {
	MS       int64   `json:"ms"`
	Measured bool    `json:"measured"`
	Percent  float64 `json:"pct"`
}

// timingReport is timing-<run_id>.json.
type timingReport struct {
	RunID       string     `json:"run_id"`
	Workflow    string     `json:"workflow"`
	GeneratedAt board.Time `json:"generated_at"`
	// Leak is the largest phase.
	Leak struct {
		Phase phase `json:"phase"`
		MS    int64 `json:"ms"`
	} `json:"leak"`
	Aggregate map[phase]phaseTotal `json:"aggregate"`
	SummedMS  int64                `json:"summed_spans_ms"`
	WallMS    int64                `json:"total_wall_ms"`
	Cards     []*cardTiming        `json:"cards"`
}

func (l *loop) recordLaunch(s *board.Status, i int) {
	id := board.Index(i)
	now := time.Now()
	if l.timings[id] == nil {
		l.timings[id] = &cardTiming{Index: i, Title: s.Plan.Steps[i].Label(), Spans: map[phase]int64{}}
	}
	t := l.timings[id]
	ready := max(board.At(l.began), s.Steps[id].LastFailedAt)
	for _, j := range s.Plan.Requires(i) {
		ready = max(ready, s.Steps[board.Index(j)].CompletedAt)
	}
	t.Stamps.Ready = max(ready, t.Stamps.Exited)
	t.Stamps.Claimed = board.At(now)
	t.add(waiting, t.Stamps.Ready.Time(), now)
}

func (t *cardTiming) recordWorker(spawned, exited time.Time, exit worker.Exit) {
	t.ExitCode = exit.Code
	t.Stamps.Spawned = board.At(spawned)
	t.Stamps.Exited = board.At(exited)
	t.add(launching, t.Stamps.Claimed.Time(), spawned)
	t.Bracketed = !exit.Prompted.IsZero() && exit.Replied.After(exit.Prompted)
	if !t.Bracketed {
		t.add(booting, spawned, exited)
		return
	}
	t.add(booting, spawned, exit.Prompted)
	t.add(working, exit.Prompted, exit.Replied)
	t.add(leaving, exit.Replied, exited)
}

func (t *cardTiming) add(p phase, from, to time.Time) {
	t.Spans[p] += max(to.Sub(from).Milliseconds(), 0)
}

func (l *loop) timingReport() timingReport {
	r := timingReport{
		RunID: l.last.RunID, Workflow: l.last.Workflow, GeneratedAt: board.At(time.Now()),
		Aggregate: map[phase]phaseTotal{}, WallMS: time.Since(l.began).Milliseconds(),
		Cards: slices.SortedFunc(maps.Values(l.timings), func(a, b *cardTiming) int { return a.Index - b.Index }),
	}
	for _, t := range r.Cards {
		for p, ms := range t.Spans {
			r.Aggregate[p] = phaseTotal{MS: r.Aggregate[p].MS + ms, Measured: p != booting}
			t.WallMS += ms
			r.SummedMS += ms
		}
	}
	for _, p := range phases {
		total := r.Aggregate[p]
		if p == booting {
			total.Measured = !slices.ContainsFunc(r.Cards, func(t *cardTiming) bool { return !t.Bracketed })
		}
		total.Percent = float64(1000*total.MS/max(r.SummedMS, 1)) / 10
		r.Aggregate[p] = total
		if total.MS > r.Leak.MS {
			r.Leak.Phase = p
			r.Leak.MS = total.MS
		}
	}
	return r
}

func (r timingReport) markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Timing of %s, run %s\n\nThe run took %d ms, and its cards %d ms between them. The largest phase is %s, at %d ms.\n\n",
		r.Workflow, r.RunID, r.WallMS, r.SummedMS, r.Leak.Phase, r.Leak.MS)
	row := func(first string, cell func(phase) string) {
		b.WriteString("| " + strings.ReplaceAll(strings.Join(strings.Fields(first), " "), "|", `\|`))
		for _, p := range phases {
			b.WriteString(" | " + cell(p))
		}
		b.WriteString(" |\n")
	}
	row("ms", func(p phase) string { return string(p) })
	row("---", func(phase) string { return "--:" })
	for _, t := range r.Cards {
		row(fmt.Sprint(t.Index, " ", t.Title), func(p phase) string { return fmt.Sprint(t.Spans[p]) })
	}
	row("all", func(p phase) string { return fmt.Sprint(r.Aggregate[p].MS) })
	row("share", func(p phase) string { return fmt.Sprintf("%.1f%%", r.Aggregate[p].Percent) })
	row("measured", func(p phase) string { return fmt.Sprint(r.Aggregate[p].Measured) })
	return b.String()
}

func (l *loop) writeTiming() error {
	if !l.Timing {
		return nil
	}
	r := l.timingReport()
	path := l.Root.Path("timing-" + filepath.Base(board.RunDir(r.RunID)))
	if err := errors.Join(board.WriteJSON(path+".json", r), os.WriteFile(path+".md", []byte(r.markdown()), 0o666)); err != nil {
		return err
	}
	l.say("Timing: %s.md", path)
	return nil
}
