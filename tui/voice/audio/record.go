package audio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"conduit/internal/api"
)

// FrameTime is the length of each piece of a recording.
const FrameTime = 32 * time.Millisecond

// FrameSize is that in bytes.
const FrameSize = int(api.VoiceInRate * sampleSize * FrameTime / time.Second)

// Record hands over the microphone's frames until ctx ends or it fails. The
// first frame is the sign that the microphone is open.
//
// A machine may have PulseAudio's programs and no PulseAudio, so a recorder that
// exits before its first frame gives way to the next.
func (k *Programs) Record(ctx context.Context, heard func(frame []byte)) error {
	var failures []string
	for i, s := range k.systems {
		opened := false
		err := k.record(ctx, s.record, func(frame []byte) {
			opened = true
			k.working.Store(int32(i))
			heard(frame)
		})
		if ctx.Err() != nil {
			return ctx.Err()
		} else if opened {
			return fmt.Errorf("the microphone stopped (%w): check that it is still plugged in", err)
		}
		failures = append(failures, err.Error())
		if errors.Is(err, errNoSound) {
			break
		}
	}
	return fmt.Errorf("no microphone (%s): plug one in, or set `record` under [voice]; ssh carries none, so use `conduit --host` from the machine that you sit at", strings.Join(failures, "; "))
}

var errNoSound = errors.New("gives no audio")

// record runs one recorder, and always returns why it ended.
func (k *Programs) record(ctx context.Context, recorder program, heard func([]byte)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out, end, err := os.Pipe()
	if err != nil {
		return err
	}
	defer out.Close()
	cmd := recorder.command(ctx)
	cmd.Stdout = end
	err = cmd.Start()
	_ = end.Close()
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = out.Close() })()

	for err == nil {
		frame := make([]byte, FrameSize)
		_ = out.SetReadDeadline(time.Now().Add(k.stallTimeout)) // fails only once closed, as the read then does
		_, err = io.ReadFull(out, frame)
		if err == nil {
			heard(frame)
		}
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		cancel()
		_ = waitAndKill(cmd)
		return fmt.Errorf("%s %w", recorder[0], errNoSound)
	}
	// It has closed its output, and gets a moment to say why.
	defer time.AfterFunc(cmd.WaitDelay, cancel).Stop()
	if err := waitAndKill(cmd); err != nil {
		return err
	}
	return stderrError(cmd, "ended")
}
