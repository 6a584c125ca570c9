package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"
)

// The ways in which an agent keeps its pane busy. The benchmark's own binary plays them.
const (
	spinning   = "spinning"
	repainting = "repainting"
)

// playAgent never returns. Spinning, it draws one line again 12 times a second;
// repainting, it writes over ten rows 30 times a second.
func playAgent(how string) {
	random := rand.New(rand.NewPCG(uint64(os.Getpid()), 1))
	gap := time.Second / 12
	if how == repainting {
		gap = time.Second / 30
	}
	time.Sleep(time.Duration(random.Int64N(int64(gap)))) // agents are not in step
	signs := []rune("·✢✳✶✻✽")
	for n, ticks := 0, time.Tick(gap); ; n++ {
		frame := []byte("\x1b[?2026h\x1b[H")
		for y := 0; y < 9 && how == repainting; y++ {
			frame = fmt.Appendf(frame, "\x1b[3%dm%s\x1b[m %s\x1b[K\r\n", 1+y%6, prose(random, 12), prose(random, 28))
		}
		frame = fmt.Appendf(frame, "\x1b[2K\x1b[38;5;174m%c Thinking…\x1b[m (%d tokens)\x1b[?2026l", signs[n%len(signs)], n)
		_, _ = os.Stdout.Write(frame) // it is killed when its terminal goes
		<-ticks
	}
}

// tenAgents measures the share of one core that ten busy panes cost.
func tenAgents(how string, shown bool) func(trial) ([]float64, error) {
	const span = 4 * time.Second
	return func(t trial) ([]float64, error) {
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		busy := slices.Repeat([]string{fmt.Sprintf("exec '%s' -play %s", self, how)}, 10)
		sc := scene{panes: append([]string{echoScript}, busy...), arrangement: firstOnly}
		if shown {
			sc.arrangement = tiled
		}
		return t.inSession(sc, func(s *session) ([]float64, error) {
			_, errKeys := s.tty.WriteString(s.arrangeKeys[sc.arrangement])
			_, errSettling := s.drain(settleTime)
			cpu, sent, errBusy := s.measureIdle(span)
			if err := errors.Join(errKeys, errSettling, errBusy); err != nil {
				return nil, err
			}
			if shown != (sent > 1000) {
				return nil, fmt.Errorf("the terminal was sent %g bytes", sent)
			}
			return []float64{100 * cpu / milliseconds(span)}, nil
		})
	}
}
