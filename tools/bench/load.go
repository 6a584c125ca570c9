package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The panes' programs.
const (
	// logScript answers each line with the log, that line, and for a risky one the log again.
	logScript = `stty -echo; echo ` + ready + `
while read -r mark; do
	cat "$SAMPLES/log"
	if [ "$mark" = risky ]; then echo '` + riskyLine + `'; cat "$SAMPLES/log"; else echo "$mark"; fi
done`
	fillScript = `cat "$SAMPLES/history"; : >"filled${0##*pane}"; ` + echoScript
)

const (
	// settleTime lets the work that follows output finish before idle CPU is measured.
	settleTime = 2 * time.Second
	idleSpan   = 5 * time.Second
)

// measureIdle returns the CPU time spent and the bytes sent in a span without input.
func (s *session) measureIdle(span time.Duration) (cpu, sent float64, err error) {
	spent, err := s.cpuDuring(func() error {
		n, err := s.drain(span)
		sent = float64(n)
		return err
	})
	return milliseconds(spent), sent, err
}

func printLog(t trial) ([]float64, error) {
	return t.inSession(scene{panes: []string{logScript}}, func(s *session) ([]float64, error) {
		var times []time.Duration
		for _, mark := range marks(3) {
			took, err := s.roundTrip(mark+"\r", mark)
			if err != nil {
				return nil, err
			}
			times = append(times, took)
		}
		after, _, errAfter := s.measureIdle(settleTime)
		idle, _, errIdle := s.measureIdle(idleSpan)
		return []float64{median(times), after, idle}, errors.Join(errAfter, errIdle, s.checkFloodIsRead())
	})
}

func fullPanes(t trial, n int) ([]float64, error) {
	return t.inSession(scene{panes: slices.Repeat([]string{fillScript}, n)}, func(s *session) ([]float64, error) {
		for i := range n {
			if err := s.until("the panes to fill", func() bool { _, err := os.Stat(s.path("filled", i)); return err == nil }); err != nil {
				return nil, err
			}
		}
		_, errSettling := s.drain(settleTime)
		idle, sent, errIdle := s.measureIdle(idleSpan)
		memory, errMemory := s.megabytes()
		echo, errEcho := keyToEcho(s)
		if err := errors.Join(errSettling, errIdle, errMemory, errEcho); err != nil {
			return nil, err
		}
		return []float64{memory, idle, sent, echo[0]}, s.checkHistories(n)
	})
}

// checkHistories counts the lines in ten of the n panes.
func (s *session) checkHistories(n int) error {
	for i := 0; i < n; i += n / 10 {
		text, err := s.output(s.history, strconv.Itoa(i))
		if err != nil {
			return err
		}
		if lines := strings.Count(text, logTag); lines != historyLines {
			return fmt.Errorf("pane %d holds %d lines of %d", i, lines, historyLines)
		}
	}
	return nil
}
