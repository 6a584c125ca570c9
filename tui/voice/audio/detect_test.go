package audio

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"conduit/keeper/voice/voicetest"
)

// noise is so many frames of noise, of up to that amplitude.
func noise(frames, amplitude int) (pcm []byte) {
	random := rand.New(rand.NewPCG(1, uint64(frames)))
	for range frames * FrameSize / sampleSize {
		pcm = binary.LittleEndian.AppendUint16(pcm, uint16(random.IntN(2*amplitude+1)-amplitude))
	}
	return pcm
}

// detect returns the utterances that have ended, and whether the first was clipped.
func detect(parts ...[]byte) (utterances [][]byte, clipped bool) {
	var d Detector
	var current []byte
	for frame := range slices.Chunk(slices.Concat(parts...), FrameSize) {
		speech, ended := d.Feed(frame)
		if len(speech) > 0 && current == nil && utterances == nil {
			clipped = d.Clipped()
		}
		current = append(current, slices.Concat(speech...)...)
		if ended {
			utterances = append(utterances, current)
			current = nil
		}
	}
	return utterances, clipped
}

func TestDetectorFindsWholeUtterancesAtAnyNoiseLevel(t *testing.T) {
	first, second := voicetest.Recording(voicetest.DoNotApprove), voicetest.Recording(voicetest.Yes)
	for _, room := range []int{0, 20, 600} {
		got, clipped := detect(noise(5, room), first, noise(100, room), second, noise(200, room))
		if len(got) != 2 || clipped || !bytes.Contains(got[0], first) || !bytes.Contains(got[1], second) {
			t.Fatalf("in a room of %d: %d utterances, clipped %v", room, len(got), clipped)
		}
		if spare := (len(got[1]) - len(second)) / FrameSize; spare > leadFrames+pauseFrames+onsetFrames {
			t.Errorf("in a room of %d, %d frames of it were kept", room, spare)
		}
	}
}

func TestDetectorIgnoresBackgroundNoise(t *testing.T) {
	for name, room := range map[string][]byte{
		"loud":   noise(300, 5000),
		"offset": slices.Concat(noise(50, 0), bytes.Repeat([]byte{0, 16}, 200*FrameSize)),
		"click":  slices.Concat(noise(50, 20), noise(2, 20000), noise(50, 20)),
	} {
		if got, _ := detect(room); len(got) > 0 {
			t.Errorf("%s: %d utterances", name, len(got))
		}
	}
	if got, _ := detect(noise(50, 20), noise(1000, 3000)); len(got) != 1 || len(got[0]) > 2*noiseFrames*FrameSize {
		t.Errorf("a fan that starts is not got used to: %d utterances", len(got))
	}
}

func TestDetectorReportsAClippedStart(t *testing.T) {
	phrase := voicetest.Recording(voicetest.DoNotApprove)
	for lost := FrameSize; lost < len(phrase)*2/3; lost += FrameSize {
		if got, clipped := detect(phrase[lost:], noise(50, 20)); len(got) > 0 && !clipped {
			t.Errorf("with %d bytes lost, the rest passes for whole", lost)
		}
	}
}
