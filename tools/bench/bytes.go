package main

import (
	"errors"
	"fmt"
	"time"
)

// The panes' programs. Each starts with a full screen, and takes one step for each line typed.
const (
	scrollScript = `stty -echo; exec 3<"$SAMPLES/history"
next() { IFS= read -r line <&3; printf '%s\n' "$line"; }
for _ in $(seq 60); do next; done; echo ` + ready + `
while read -r _; do next; done`
	pagerScript = `echo ` + ready + `; read -r _; exec less -R +G "$SAMPLES/history"`
	// answerScript adds a line above a box, which it erases and draws again, as Ink does.
	answerScript = `stty -echo; exec 3<"$SAMPLES/history"; rule=$(printf '─%.0s' $(seq 160))
box() { printf '\n\033[2m%s\033[m\n> \n\033[2m%s\033[m\n  ` + ready + ` for shortcuts' "$rule" "$rule"; }
tail -n 60 "$SAMPLES/history"; box
while read -r _; do
	IFS= read -r line <&3
	printf '\033[?2026h\033[2K\033[A\033[2K\033[A\033[2K\033[A\033[2K\033[A\033[2K\r%s\n%s\033[?2026l' "$line" "$(box)"
done`
)

// bytesPerStep counts what the terminal is sent for each press of a key, which must
// bring a line of the log.
func bytesPerStep(script, key string) func(trial) ([]float64, error) {
	const steps = 40
	return func(t trial) ([]float64, error) {
		return t.inSession(scene{panes: []string{script}}, func(s *session) ([]float64, error) {
			_, errStart := s.tty.WriteString("\r")
			_, errSettling := s.drain(settleTime)
			if err := errors.Join(errStart, errSettling); err != nil {
				return nil, err
			}
			sent := 0
			s.onRead = func(more []byte) { sent += len(more) }
			for range steps {
				_, errKey := s.roundTrip(key, "INFO")
				_, errRest := s.drain(40 * time.Millisecond)
				if err := errors.Join(errKey, errRest); err != nil {
					return nil, fmt.Errorf("take a step: %w", err)
				}
			}
			return []float64{float64(sent) / steps}, nil
		})
	}
}
