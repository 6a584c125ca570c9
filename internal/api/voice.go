package api

import (
	"time"

	"conduit/internal/rpc"
)

// A server has one voice session at most, on one connection, attached or not. It
// ends with that connection, with StopVoice, or when another starts.
const (
	// StartVoice returns once the person may speak. Listen for VoiceEvents first.
	StartVoice rpc.Method[VoiceStart, VoiceSession] = "voice.start"
	// StopVoice returns once this connection has no session.
	StopVoice rpc.Method[rpc.None, rpc.None] = "voice.stop"

	// VoiceAudio is the next piece of an utterance, as PCM at VoiceInRate, and the
	// first piece begins one. Nothing is sent between utterances.
	//
	// The server discards an utterance whose sound overlaps a speech or its echo. It
	// discards it whole, since the end of "do not approve it" is an approval. So a
	// client must never cut off the start of one: it sends all of it, or none.
	VoiceAudio rpc.Notification[[]byte] = "voice.audio"
	// EndUtterance says that the person has stopped speaking.
	EndUtterance rpc.Notification[rpc.None] = "voice.end"
	// VoicePlayed answers each speech once, when the loudspeaker has fallen silent.
	// Until then the server hears nothing.
	VoicePlayed rpc.Notification[Played] = "voice.played"

	// VoiceEvents are all that a session tells its client, in order.
	VoiceEvents rpc.Event[VoiceEvent] = "voice"
)

// Audio is signed 16-bit little-endian mono PCM, in whole samples.
const (
	VoiceInRate  = 16000
	VoiceOutRate = 24000
	// MaxUtterance is the length past which an utterance is discarded.
	MaxUtterance = 30 * time.Second
)

// VoiceMode says which utterances are meant for the Keeper.
type VoiceMode string

// The modes.
const (
	// PushToTalk takes every utterance.
	PushToTalk VoiceMode = "push"
	// WakeWord takes those that begin with the wake word, or follow closely on a
	// reply. All are transcribed, since it is the transcript that is checked.
	WakeWord VoiceMode = "wake"
)

// VoiceStart asks for a session.
type VoiceStart struct {
	Mode VoiceMode `json:"mode"`
	// WakeWord, if set, takes the place of the server's setting.
	WakeWord string `json:"wake_word,omitempty"`
}

// VoiceSession describes a session that has started.
type VoiceSession struct {
	// Name is the Keeper's.
	Name string `json:"name"`
	// Live says that speeches come as PCM. Otherwise they come as text.
	Live bool `json:"live,omitempty"`
	// Destination says in words where the audio goes.
	Destination string `json:"destination"`
	// WakeWord is set in that mode.
	WakeWord string `json:"wake_word,omitempty"`
}

// VoiceState is what a session is doing.
type VoiceState string

// The states. A session starts in VoiceListening. Its state is sent when it changes,
// and again after each EndUtterance.
const (
	VoiceListening VoiceState = "listening"
	VoiceThinking  VoiceState = "thinking"
	// VoiceSpeaking lasts until the echo of the last speech has died away.
	VoiceSpeaking VoiceState = "speaking"
	// VoiceEnded is the last event. Its Fault says why, unless the client asked.
	VoiceEnded VoiceState = "ended"
)

// VoiceEvent has one field set, except that VoiceEnded may come with a Fault. Pass
// its strings through Visible before showing them.
type VoiceEvent struct {
	State VoiceState `json:"state,omitempty"`
	// Heard is a transcript of the person, and Said one of the Keeper.
	Heard  string  `json:"heard,omitempty"`
	Said   string  `json:"said,omitempty"`
	Speech *Speech `json:"speech,omitempty"`
	// Error says what went wrong and what to do. The session goes on.
	Error string `json:"fault,omitempty"`
}

// Speech is a piece of something to play. All pieces of one speech come before any
// of the next, and often faster than they play.
type Speech struct {
	// ID grows from each speech to the next.
	ID int `json:"id"`
	// PCM is at VoiceOutRate.
	PCM []byte `json:"pcm,omitempty"`
	// Text is for the client's speech program, and comes in one piece.
	Text string `json:"text,omitempty"`
	// End marks the last piece, which may be empty.
	End bool `json:"end,omitempty"`
}

// Played says that a speech is no longer sounding.
type Played struct {
	ID int `json:"id"`
	// Interrupted says that not all of it was played: the person cut it short, or the
	// player failed. It may be sent before the End; the client drops what follows.
	Interrupted bool `json:"interrupted,omitempty"`
}
