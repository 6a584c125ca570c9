package audio

import (
	"math"
	"slices"
	"time"
)

const (
	// Speech is noiseRatio times louder than the quietest frame of the last floorFrames,
	// and louder than leastLevel, which is 46 dB under full scale.
	noiseRatio  = 3
	minLevel    = 160
	noiseFrames = int(3 * time.Second / FrameTime)
	// A click is shorter than onsetFrames, and a pause for breath than pauseFrames.
	onsetFrames = 3
	pauseFrames = int(800 * time.Millisecond / FrameTime)
	// leadFrames are kept from before the onset, for a word that starts softly.
	leadFrames = int(600 * time.Millisecond / FrameTime)
)

// Detector finds utterances in a recording by their loudness against the room's.
// It cannot tell speech from other sudden sound. The zero value is ready.
type Detector struct {
	levels      []float64
	lead        [][]byte
	loud, quiet int
	speaking    bool
}

// Feed takes the next frame, and returns those that it now knows to be part of an
// utterance, and whether that has ended.
func (d *Detector) Feed(frame []byte) (speech [][]byte, ended bool) {
	level := loudness(frame)
	d.levels = keepLast(append(d.levels, level), noiseFrames)
	if level > d.threshold() {
		d.loud, d.quiet = d.loud+1, 0
	} else {
		d.loud, d.quiet = 0, d.quiet+1
	}
	if d.speaking {
		d.speaking = d.quiet < pauseFrames
		return [][]byte{frame}, !d.speaking
	}
	d.lead = keepLast(append(d.lead, frame), leadFrames+onsetFrames)
	d.speaking = d.loud >= onsetFrames
	if d.speaking {
		speech = d.lead
		d.lead = nil
	}
	return speech, false
}

func (d *Detector) threshold() float64 { return max(minLevel, noiseRatio*slices.Min(d.levels)) }

// Busy reports whether an utterance is under way, or may be just starting.
func (d *Detector) Busy() bool { return d.speaking || d.loud > 0 }

// DropLead drops the frames that were kept for the start of the next utterance.
func (d *Detector) DropLead() { d.lead = nil }

// Clipped reports whether the recording began in the midst of a sound, too short a
// while ago for that to have been another utterance.
func (d *Detector) Clipped() bool {
	const opening = 2 * onsetFrames
	if len(d.levels) > opening+pauseFrames {
		return false
	}
	loud := 0
	for _, level := range d.levels[:min(len(d.levels), opening)] {
		if level > d.threshold() {
			loud++
		}
	}
	return loud >= onsetFrames
}

func keepLast[T any](s []T, n int) []T { return s[max(len(s)-n, 0):] }

// loudness is the standard deviation of the samples, so a constant offset is not loud.
func loudness(frame []byte) float64 {
	var sum, squares float64
	n := len(frame) / sampleSize
	for i := range n {
		s := float64(sample(frame, i))
		sum, squares = sum+s, squares+s*s
	}
	mean := sum / float64(n)
	return math.Sqrt(max(squares/float64(n)-mean*mean, 0))
}

// IsSilent reports whether a frame is digital silence, which a room never gives, and a
// muted microphone does.
func IsSilent(frame []byte) bool { return loudness(frame) < 1 }

// Audible reports whether a frame is loud enough to hold speech, in any room.
func Audible(frame []byte) bool { return loudness(frame) > minLevel }
