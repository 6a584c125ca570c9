package audio

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"conduit/internal/api"
)

// voice is a speech program, which reads text from stdin.
type voice struct {
	program
	// writesWAV is set if the sound comes on stdout, to be played.
	writesWAV bool
}

// With no speaker, espeak exits as if it had spoken, so it is not left to play.
var voices = []voice{
	{program{"say"}, false},
	{program{"espeak-ng", "--stdin", "-b", "1", "--stdout"}, true},
	{program{"espeak", "--stdin", "-b", "1", "--stdout"}, true},
}

func findVoice(own program) voice {
	if len(own) > 0 {
		return voice{program: own}
	}
	for _, v := range voices {
		if v.installed() {
			return v
		}
	}
	return voice{}
}

// slowestLetter bounds how long speech may take.
const slowestLetter = 200 * time.Millisecond

// Speak says the text, and returns nil only once it has been said.
func (k *Kit) Speak(ctx context.Context, text string) error {
	pcm, err := k.utter(ctx, text)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return fmt.Errorf("cannot speak (%w): mend that program, or set `speak` under [voice]", err)
	case len(pcm) == 0:
		return nil
	}
	whole := make(chan []byte, 1)
	whole <- pcm
	close(whole)
	return k.Play(ctx, whole)
}

// utter runs the speech program, and returns what is left to play.
func (k *Kit) utter(ctx context.Context, text string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, k.patience+time.Duration(len(text))*slowestLetter)
	defer cancel()
	cmd := k.voice.command(ctx)
	cmd.Stdin = strings.NewReader(plain(text) + "\n")
	var wav bytes.Buffer
	if k.voice.writesWAV {
		cmd.Stdout = &wav
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	err := finish(cmd)
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s does not finish", cmd.Args[0])
	case err != nil || !k.voice.writesWAV:
		return nil, err
	}
	return fromWAV(wav.Bytes())
}

// plain disarms what speech programs take for commands: say and espeak read [[…]]
// as settings or phonemes, and espeak has more behind control characters.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '[':
			return '('
		case r == ']':
			return ')'
		case r != '\n' && unicode.IsControl(r):
			return ' '
		}
		return r
	}, text)
}

// fromWAV converts espeak's output, which has a fixed header, to the player's rate.
func fromWAV(wav []byte) ([]byte, error) {
	const rateAt, header, playRate = 24, 44, api.VoiceOutRate
	if len(wav) < header || !bytes.HasPrefix(wav, []byte("RIFF")) {
		return nil, errors.New("its output is not a WAV file")
	}
	rate := int(binary.LittleEndian.Uint32(wav[rateAt:]))
	if rate == 0 {
		return nil, errors.New("its output has no sample rate")
	}
	from := wav[header:]
	var to []byte
	for at := 0; at/playRate+1 < len(from)/sampleSize; at += rate {
		a, b := sample(from, at/playRate), sample(from, at/playRate+1)
		to = binary.LittleEndian.AppendUint16(to, uint16(a+(b-a)*(at%playRate)/playRate))
	}
	return to, nil
}

func sample(pcm []byte, i int) int {
	return int(int16(binary.LittleEndian.Uint16(pcm[i*sampleSize:])))
}
