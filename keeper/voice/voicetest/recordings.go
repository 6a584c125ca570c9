// Package voicetest has loopback stand-ins for Nova Sonic and for a Whisper
// endpoint, and synthesised recordings to say to them.
//
// Neither recognises speech. Each looks for the recordings, byte for byte, in the
// audio that it really received, so a phrase is heard only if it arrived whole.
package voicetest

import (
	"bytes"
	"embed"
	"strings"
)

// A Phrase is the transcript of one recording.
type Phrase string

// The phrases.
const (
	Status       Phrase = "status"
	WhatNeedsMe  Phrase = "what needs me"
	ReadTheGate  Phrase = "read the gate"
	ApproveIt    Phrase = "approve it"
	DoNotApprove Phrase = "do not approve it"
	Yes          Phrase = "yes"
	NoWait       Phrase = "no wait"
	RejectIt     Phrase = "reject it"
	LunaStatus   Phrase = "luna status"
	TellMeAJoke  Phrase = "tell me a joke"
)

var phrases = []Phrase{Status, WhatNeedsMe, ReadTheGate, ApproveIt, DoNotApprove, Yes, NoWait, RejectIt, LunaStatus, TellMeAJoke}

//go:embed testdata/*.pcm
var recordings embed.FS

// Recording is the phrase as PCM at 16 kHz, with no silence around it.
func Recording(p Phrase) []byte {
	pcm, err := recordings.ReadFile("testdata/" + strings.ReplaceAll(string(p), " ", "-") + ".pcm")
	if err != nil {
		panic(err)
	}
	return pcm
}

// recognise finds the first whole recording in audio, and returns what follows it.
func recognise(audio []byte) (heard Phrase, rest []byte) {
	first := len(audio)
	rest = audio
	for _, p := range phrases {
		pcm := Recording(p)
		if at := bytes.Index(audio, pcm); at >= 0 && at < first {
			first = at
			heard = p
			rest = audio[at+len(pcm):]
		}
	}
	return heard, rest
}
