package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const (
	historyLines = 10_000
	logBytes     = 20_000_000
	// A frame fits the pane that each subject makes of the terminal.
	frameCols, frameRows = 168, 45
	// logTag is on every line of a log, once.
	logTag = "job="
)

var words = strings.Fields(`compiling linking package module cache fetched request handler worker queue
	finished started retrying checksum resolved internal/server/routes.go in of the for with 200 OK 14ms`)

// writeSamples writes what the panes print. It is ASCII, which tmux stores best.
func writeSamples(dir string) error {
	random := rand.New(rand.NewPCG(1, 1))
	var log, history []byte
	for i := 0; len(log) < logBytes; i++ {
		if i == historyLines {
			history = log
		}
		log = fmt.Appendf(log, "\x1b[2m12:%02d:%02d\x1b[m \x1b[1;3%dmINFO\x1b[m \x1b[38;5;%dm%s%06d\x1b[m %s\n",
			i/60%60, i%60, 1+i%6, 16+i%216, logTag, i, prose(random, 55+random.IntN(41)))
	}
	for name, content := range map[string][]byte{"log": log, "history": history, "frame0": frame(random), "frame1": frame(random)} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func prose(random *rand.Rand, width int) string {
	var text string
	for len(text) < width {
		text += words[random.IntN(len(words))] + " "
	}
	return text[:width]
}

// frame overwrites a screen in place, in six colours a row.
func frame(random *rand.Rand) (frame []byte) {
	const spans = 6
	for y := range frameRows {
		frame = fmt.Appendf(frame, "\x1b[%dH", y+1)
		for range spans {
			frame = fmt.Appendf(frame, "\x1b[38;5;%dm%s", 16+random.IntN(216), prose(random, frameCols/spans))
		}
	}
	return frame
}

// marks are letters of one cell that no sample, escape sequence or status line has.
// None is used twice in a session, since a repaint would show it early.
func marks(n int) []string {
	var marks []string
	for letter := 'А'; len(marks) < n; letter++ {
		if letter < '\u0482' || letter > '\u0489' { // combining signs
			marks = append(marks, string(letter))
		}
	}
	return marks
}
