package audio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"conduit/internal/api"
)

// Play plays the pieces as they come, until the channel is closed. It returns nil
// only if the player took all of them and ended well, and no sooner than they can
// have been heard.
func (k *Programs) Play(ctx context.Context, pieces <-chan []byte) error {
	err := k.play(ctx, pieces)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("no speaker (%w): plug one in, or set `play` under [voice]", err)
	}
	return nil
}

func (k *Programs) play(ctx context.Context, pieces <-chan []byte) error {
	// The reading end stays open here too, to show what the player has left unread.
	unread, in, err := os.Pipe()
	if err != nil {
		return err
	}
	defer unread.Close()
	defer in.Close()
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	cmd := k.systems[k.working.Load()].play.command(running)
	cmd.Stdin = unread
	if err := cmd.Start(); err != nil {
		return err
	}
	var exitErr error
	ended := make(chan struct{})
	go func() {
		exitErr = waitAndKill(cmd)
		_ = in.Close()
		close(ended)
	}()

	stalled := fmt.Errorf("%s does not play", cmd.Args[0])
	due, err := k.feed(in, pieces, ended)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		stop(stalled)
	}
	_ = in.Close()
	defer time.AfterFunc(time.Until(due)+k.stallTimeout, func() { stop(stalled) }).Stop()
	<-ended
	if cause := context.Cause(running); cause != nil {
		return cause
	} else if exitErr != nil {
		return exitErr
	}
	if left, _ := io.Copy(io.Discard, unread); left > 0 || err != nil {
		return stderrError(cmd, "ended before the audio did")
	}
	// A player may end while a sound server still has the last of it.
	select {
	case <-time.After(time.Until(due)):
	case <-ctx.Done():
	}
	return nil
}

// feed writes the pieces, and returns the earliest that they can all have been heard.
func (k *Programs) feed(in *os.File, pieces <-chan []byte, ended <-chan struct{}) (due time.Time, err error) {
	due = time.Now()
	for {
		select {
		case <-ended:
			return due, io.ErrClosedPipe
		case piece, more := <-pieces:
			if !more {
				return due, nil
			}
			length := time.Duration(len(piece)/sampleSize) * time.Second / api.VoiceOutRate
			due = time.Now().Add(max(time.Until(due), 0) + length)
			_ = in.SetWriteDeadline(due.Add(k.stallTimeout)) // fails only once closed, as the write then does
			if _, err := in.Write(piece); err != nil {
				return due, err
			}
		}
	}
}
