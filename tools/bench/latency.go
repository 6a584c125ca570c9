package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// The panes' programs.
const (
	// echoScript echoes from user space, as an agent does, not from the tty driver.
	echoScript  = "stty raw -echo opost; echo " + ready + "; exec cat"
	floodScript = `while cat "$SAMPLES/log"; do :; done`
	// redrawScript answers each line with a synchronized frame whose last cell is that line.
	redrawScript = `stty -echo; next=$(cat "$SAMPLES/frame0"); shown=$(cat "$SAMPLES/frame1"); printf '\033[?1049h` + ready + `'
while read -r mark; do
	printf '\033[?2026h%s\b%s\033[?2026l' "$next" "$mark"
	was=$shown shown=$next next=$was
done`
)

const (
	keystrokes = 200
	// typingSpan ends the typing early for a subject that is slow to answer.
	typingSpan = 8 * time.Second
)

// typeMarks types n marks, each followed by suffix, and times each until it is on
// the terminal. Uneven gaps cannot fall into step with a frame timer.
func (s *session) typeMarks(n int, suffix string) (times []time.Duration, err error) {
	jitter := rand.New(rand.NewPCG(1, 1))
	start := time.Now()
	for _, mark := range marks(n) {
		took, err := s.roundTrip(mark+suffix, mark)
		if err != nil {
			return nil, err
		}
		times = append(times, took)
		if _, err := s.drain(time.Duration(20+jitter.IntN(15)) * time.Millisecond); err != nil {
			return nil, err
		}
		if time.Since(start) > typingSpan {
			break
		}
	}
	return times, nil
}

func keyToEcho(s *session) ([]float64, error) {
	times, err := s.typeMarks(keystrokes, "")
	if err != nil {
		return nil, err
	}
	return []float64{median(times), percentile(times, 95)}, nil
}

func echoAlone(t trial) ([]float64, error) {
	return t.inSession(scene{panes: []string{echoScript}}, keyToEcho)
}

func echoBesideFlood(t trial) ([]float64, error) { return echoOnLink(t, 0) }

// echoOnSlowLink stands for ssh at 256 kbit/s.
func echoOnSlowLink(t trial) ([]float64, error) { return echoOnLink(t, 256_000/8) }

func echoOnLink(t trial, bytesPerSecond int) ([]float64, error) {
	return t.inSession(scene{panes: []string{echoScript, floodScript}, arrangement: sideBySide}, func(s *session) ([]float64, error) {
		s.bytesPerSecond = bytesPerSecond
		defer func() { s.bytesPerSecond = 0 }()
		var lastSeen time.Time
		s.onRead = func(sent []byte) {
			if bytes.Contains(sent, []byte(logTag)) {
				lastSeen = time.Now()
			}
		}
		figures, err := keyToEcho(s)
		if err == nil && time.Since(lastSeen) > time.Second {
			err = errors.New("the flood was not on the terminal to the end")
		}
		return figures, err
	})
}

func redraw(t trial) ([]float64, error) {
	return t.inSession(scene{panes: []string{redrawScript}}, func(s *session) ([]float64, error) {
		var times []time.Duration
		sent := 0
		s.onRead = func(more []byte) { sent += len(more) }
		spent, err := s.cpuDuring(func() (err error) {
			times, err = s.typeMarks(60, "\r")
			return err
		})
		if err != nil {
			return nil, err
		}
		sent /= len(times)
		if sent < frameCols*frameRows/2 {
			return nil, fmt.Errorf("a redraw sent only %d bytes", sent)
		}
		return []float64{median(times), milliseconds(spent) / float64(len(times))}, nil
	})
}

func firstFrame(t trial) ([]float64, error) {
	var cold, warm []time.Duration
	for range 5 {
		_, err := t.inSession(scene{panes: []string{echoScript}}, func(s *session) ([]float64, error) {
			cold = append(cold, s.firstFrame)
			err := s.connect(s.attach)
			warm = append(warm, s.firstFrame)
			return nil, err
		})
		if err != nil {
			return nil, err
		}
	}
	return []float64{median(cold), median(warm)}, nil
}
