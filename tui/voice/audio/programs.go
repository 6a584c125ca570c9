// Package audio records, plays and speaks through programs on this machine, since
// Conduit links no sound library. Audio is in the formats that internal/api defines.
//
// Every call returns: a program that stalls is an error. A program has no terminal to
// write to, and has ended, with its children, by the time its call returns.
package audio

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"conduit/store/config"
)

const sampleSize = 2

// program is a command line.
type program []string

func (p program) installed() bool {
	_, err := exec.LookPath(p[0])
	return err == nil
}

// system is a recorder and a player that reach the same devices.
type system struct{ record, play program }

// systems are in the order of how quickly they start to record.
var systems = []system{
	{
		strings.Fields("parec --raw --format=s16le --rate=16000 --channels=1 --latency-msec=30"),
		strings.Fields("pacat --raw --format=s16le --rate=24000 --channels=1 --latency-msec=100"),
	},
	{
		strings.Fields("rec -q --buffer 1024 -t raw -r 16000 -e signed -b 16 -c 1 -L -"),
		strings.Fields("play -q --buffer 2048 -t raw -r 24000 -e signed -b 16 -c 1 -L -"),
	},
	{
		strings.Fields("arecord -q -t raw -f S16_LE -r 16000 -c 1"),
		strings.Fields("aplay -q -t raw -f S16_LE -r 24000 -c 1"),
	},
}

// Programs is the programs that this machine has.
type Programs struct {
	systems []system
	// working is the system that recorded last, and so the one that plays.
	working atomic.Int32
	voice   voice
	// stallTimeout is how long a program may be late.
	stallTimeout time.Duration
}

// Find looks for the programs, and fails without a recorder and a player. The
// person's own commands come first. It runs nothing.
func Find(own config.Voice) (*Programs, error) {
	k := &Programs{voice: findVoice(own.Speak), stallTimeout: 3 * time.Second}
	for setting, command := range map[string]program{"record": own.Record, "play": own.Play, "speak": own.Speak} {
		if len(command) > 0 && !command.installed() {
			return nil, fmt.Errorf("%q cannot be run: install it, or mend `%s` under [voice]", command[0], setting)
		}
	}
	for _, s := range systems {
		if len(own.Record) > 0 {
			s.record = own.Record
		}
		if len(own.Play) > 0 {
			s.play = own.Play
		}
		tried := slices.ContainsFunc(k.systems, func(other system) bool { return slices.Equal(s.record, other.record) })
		if !tried && s.record.installed() && s.play.installed() {
			k.systems = append(k.systems, s)
		}
	}
	if len(k.systems) == 0 {
		return nil, errors.New("no program to record and play with: install sox, pulseaudio-utils or alsa-utils on the machine that you sit at, or set `record` and `play` under [voice]")
	}
	return k, nil
}

// CheckSpeech returns an error if there is no speech program. Speak must then not be
// called.
func (k *Programs) CheckSpeech() error {
	if k.voice.program == nil {
		return errors.New("no program to speak with: install espeak-ng on the machine that you sit at, or set `speak` under [voice]")
	}
	return nil
}

// String names the programs.
func (k *Programs) String() string {
	text := fmt.Sprintf("%s records, %s plays", k.systems[0].record[0], k.systems[0].play[0])
	if k.voice.program != nil {
		text += ", " + k.voice.program[0] + " speaks"
	}
	return text
}
