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

// espeak exits successfully even with no speaker, so its output is captured and given to
// the player.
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

// maxTimePerChar bounds how long speech may take.
const maxTimePerChar = 200 * time.Millisecond

// Speak says the text, and returns nil only once it has been said.
func (k *Programs) Speak(ctx context.Context, text string) error {
	pcm, err := k.synthesize(ctx, text)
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

// synthesize runs the speech program, and returns what is left to play.
func (k *Programs) synthesize(ctx context.Context, text string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, k.stallTimeout+time.Duration(len(text))*maxTimePerChar)
	defer cancel()
	cmd := k.voice.command(ctx)
	cmd.Stdin = strings.NewReader(stripSpeechCommands(text) + "\n")
	var wav bytes.Buffer
	if k.voice.writesWAV {
		cmd.Stdout = &wav
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	err := waitAndKill(cmd)
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s does not finish", cmd.Args[0])
	case err != nil || !k.voice.writesWAV:
		return nil, err
	}
	return fromWAV(wav.Bytes())
}

// stripSpeechCommands removes what speech programs take for commands: say and espeak read
// [[…]] as settings or phonemes, and espeak has more behind control characters.
func stripSpeechCommands(text string) string {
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
