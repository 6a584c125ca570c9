package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	keystrokes = 400
	// settling lets start-up, or the last burst of output, run its course.
	settling = 3 * time.Second
	idleSpan = 5 * time.Second
)

// keyToEcho times each key from the terminal, through the pane's program, and
// back to the terminal.
func keyToEcho(s *session) ([]float64, error) {
	// These letters appear in no escape sequence and no status line.
	keys := []rune("бгджзийлпфцчшщъыэюя")
	jitter := rand.New(rand.NewPCG(1, 1))
	times := make([]time.Duration, keystrokes)
	for i := range times {
		key := string(keys[i%len(keys)])
		start := time.Now()
		if _, err := s.tty.WriteString(key); err != nil {
			return nil, err
		}
		if err := s.await(key); err != nil {
			return nil, err
		}
		times[i] = time.Since(start)
		// Uneven gaps cannot fall into step with a frame timer.
		if _, err := s.drain(time.Duration(20+jitter.IntN(30)) * time.Millisecond); err != nil {
			return nil, err
		}
	}
	slices.Sort(times)
	return []float64{milliseconds(times[keystrokes/2]), milliseconds(times[keystrokes*95/100])}, nil
}

// idle counts what the session spends while nothing happens.
func idle(s *session) ([]float64, error) {
	if _, err := s.drain(settling); err != nil {
		return nil, err
	}
	before, errBefore := s.cpu()
	sent, errSent := s.drain(idleSpan)
	after, errAfter := s.cpu()
	return []float64{milliseconds(after - before), float64(sent)}, errors.Join(errBefore, errSent, errAfter)
}

// cpu sums the time that every thread of the session has run. The scheduler's
// count is in nanoseconds, where /proc/PID/stat would round to 10 ms.
func (s *session) cpu() (total time.Duration, err error) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if environ, _ := os.ReadFile(process + "/environ"); !bytes.Contains(environ, []byte(s.marker()+"\x00")) {
			continue
		}
		threads, _ := filepath.Glob(process + "/task/*/schedstat")
		for _, thread := range threads {
			var ran time.Duration
			stat, _ := os.ReadFile(thread)
			if _, err := fmt.Sscan(string(stat), &ran); err != nil {
				return 0, fmt.Errorf("read %s: %w", thread, err)
			}
			total += ran
		}
	}
	if total == 0 {
		return 0, errors.New("/proc has no scheduler statistics for the session")
	}
	return total, nil
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
