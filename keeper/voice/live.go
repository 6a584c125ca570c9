package voice

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/internal/timeutil"
	"conduit/keeper/voice/sonic"
)

// timing holds the live backend's time limits. Tests shorten them.
type timing struct {
	// A stream is replaced between turns from renewAfter on, and at renewBy even within
	// one. The service allows eight minutes.
	renewAfter, renewBy time.Duration
	// hangUpAfter closes an idle stream, which the service bills for as long as it is open.
	hangUpAfter time.Duration
	// answerWithin is how long the model may be silent when it is its turn. Its final text can
	// come over 8 s after its audio.
	answerWithin time.Duration
	// transcriptDelay is how long after the person's last sound all of it has been transcribed.
	transcriptDelay time.Duration
}

var defaultTiming = timing{
	renewAfter: 5 * time.Minute, renewBy: 7*time.Minute + 45*time.Second, hangUpAfter: 30 * time.Second,
	answerWithin: 20 * time.Second, transcriptDelay: 2500 * time.Millisecond,
}

var (
	errNoAnswer  = errors.New("there was no answer from Nova Sonic; check the microphone and the network, and say it again")
	errOutOfTime = errors.New("the stream to Nova Sonic reached its time limit within a turn; say that again")
)

// liveBackend talks through Nova Sonic. A stream is opened whenever there is something to
// send and none is open, and is told the conversation so far.
type liveBackend struct {
	*Session
	timing
	approval
	tools   []llm.Tool
	history sonic.History

	stream *sonic.Stream
	// opened is when the stream was opened, and lastActive when either side last used it.
	opened, lastActive time.Time
	// heardUnaddressed means that the stream has heard speech without the wake word.
	heardUnaddressed bool
	// untranscribed means that the model has not yet written down the latest sound.
	untranscribed bool
	turn
}

// turn is one exchange.
type turn struct {
	// addressed means that the person is talking to the Keeper. It is kept after the turn, as
	// the model may continue after a tool's result.
	replying, addressed bool
	asked, said         string
	// announcement is what Conduit had the model say, if the person did not ask.
	announcement string
	calls        int
}

func newLiveBackend(s *Session) *liveBackend {
	return &liveBackend{Session: s, timing: defaultTiming, tools: s.deps.ToolContext.Tools()}
}

func (l *liveBackend) start() { l.connect() }

func (l *liveBackend) connect() *sonic.Stream {
	l.lastActive = time.Now()
	if l.stream != nil {
		return l.stream
	}
	stream := sonic.New(sonic.Setup{
		System: l.speech.Redact(l.deps.ToolContext.Instructions(howToDecide, howToReply)), Voice: l.deps.Settings.Voice,
		Tools: append(gateTools(), l.tools...), History: l.history,
	})
	l.stream = stream
	l.opened = l.lastActive
	l.workers.Go(func() {
		stream.Run(l.speech, func(e sonic.Event) { l.onStream(stream, func() { l.handle(e) }) })
	})
	return stream
}

// onStream runs do on the session's goroutine, unless that stream has been closed by then.
func (l *liveBackend) onStream(stream *sonic.Stream, do func()) {
	l.post(func() {
		if l.stream == stream {
			l.lastActive = time.Now()
			do()
		}
	})
}

// close closes the stream, and drops any turn, reading or approval in progress.
func (l *liveBackend) close() {
	if l.stream == nil {
		return
	}
	l.endTurn()
	l.stream.Close()
	l.stream = nil
	l.heardUnaddressed = false
	l.untranscribed = false
	l.turn = turn{}
	l.held = nil
	l.reading = nil
}

func (l *liveBackend) discard() { l.close() }

// fail closes the stream and reports the error. The session continues, unless it is still
// starting. The rest of an utterance in progress is dropped.
func (l *liveBackend) fail(err error) {
	l.close()
	switch {
	case l.started != nil:
		l.cancel(err)
	case l.capture.forwarding:
		l.dropUtterance(err)
	default:
		l.reportError(err)
	}
}

func (l *liveBackend) sendAudio(pcm []byte) {
	l.connect().SendAudio(pcm)
	l.untranscribed = l.untranscribed || isLoud(pcm) || l.capture.sinceFirstSound == 0
}

func (l *liveBackend) pause() {
	if l.stream != nil {
		l.connect().EndUtterance()
	}
}

func (l *liveBackend) announce(announcement string) {
	l.turn = turn{replying: true, addressed: true, announcement: l.speech.Redact("[Conduit] Tell the person: " + announcement)}
	l.connect().SendText(l.announcement)
}

func (l *liveBackend) handle(e sonic.Event) {
	switch e := e.(type) {
	case sonic.Accepted:
		l.ready()
	case sonic.Failed:
		l.fail(e.Err)
	case sonic.UserText:
		l.onTranscript(string(e))
	case sonic.Call:
		l.handleToolCall(e)
	case sonic.Audio:
		l.replying = true
		l.untranscribed = false
		if l.addressed {
			l.speak(api.Speech{PCM: e})
		}
	case sonic.AudioEnd:
		l.speak(api.Speech{End: true})
	case sonic.ModelText:
		if l.addressed {
			l.said += " " + string(e)
			l.addSpokenText(string(e))
			l.emit(api.VoiceEvent{Said: strings.TrimSpace(string(e))})
		}
	case sonic.Finished:
		l.speak(api.Speech{End: true})
		if e.Interrupted {
			l.reading = nil
		}
		if l.calls == 0 {
			l.endTurn()
			l.finishReading()
		}
	}
}

func (l *liveBackend) onTranscript(transcript string) {
	_, woken := afterWakeWord(transcript, l.deps.Settings.WakeWord)
	opensTurn := !l.replying || !l.addressed
	if opensTurn {
		l.addressed = woken || l.followsReply()
		l.reading = nil
	}
	l.replying = true
	l.untranscribed = false
	if !l.addressed {
		l.heardUnaddressed = true
		return
	}
	l.asked += " " + transcript
	l.readOut.Hear(transcript, opensTurn)
	l.emit(api.VoiceEvent{Heard: strings.TrimSpace(transcript)})
}

// endTurn puts what was said into the history, and into the Keeper's conversation.
func (l *liveBackend) endTurn() {
	l.speak(api.Speech{End: true})
	if asked, said := strings.TrimSpace(l.asked), strings.TrimSpace(l.said); asked+said != "" {
		l.history = l.history.With(l.speech.Redact(cmp.Or(asked, l.announcement, "[Conduit] Go on.")), l.speech.Redact(cmp.Or(said, "(no reply)")))
		l.workers.Go(func() { l.deps.Keeper.Record(asked, said) })
	}
	l.turn = turn{addressed: l.addressed, calls: l.calls}
}

func (l *liveBackend) tick(now time.Time) activity {
	l.tickApproval(now)
	l.tickStream(now)
	switch {
	case l.replying && l.reading.begun(&l.echoGuard):
		return reciting
	case l.replying && l.addressed, l.untranscribed && !l.capture.open && l.deps.Mode == api.PushToTalk:
		return thinking
	case l.replying, l.untranscribed, l.readOut.Awaits(l.deps.ToolContext.Live.Gates(), now) && now.Before(l.readOut.Expires):
		return busy // news of another gate would leave "approve it" unclear
	}
	return idle
}

func (l *liveBackend) deadlines() (times []time.Time) {
	if l.held != nil {
		times = append(times, l.capture.lastSound.Add(l.transcriptDelay))
	}
	if l.readOut != nil {
		times = append(times, l.readOut.Expires)
	}
	if l.stream != nil {
		quiet := l.quietSince()
		times = append(times, l.opened.Add(l.renewAfter), l.opened.Add(l.renewBy), quiet.Add(l.answerWithin), quiet.Add(l.hangUpAfter))
	}
	return times
}

// quietSince is when the stream was last used, or when the reply will have been played.
func (l *liveBackend) quietSince() time.Time {
	return timeutil.Later(l.lastActive, l.echoGuard.soundsUntil)
}

func (l *liveBackend) tickStream(now time.Time) {
	switch {
	case l.stream == nil:
	case timeutil.Passed(now, l.opened, l.renewBy):
		l.fail(errOutOfTime)
	case l.capture.forwarding || l.calls > 0:
	case l.replying || l.untranscribed:
		if timeutil.Passed(now, l.quietSince(), l.answerWithin) {
			l.timeOutTurn()
		}
	case l.heardUnaddressed || timeutil.Passed(now, l.opened, l.renewAfter) || timeutil.Passed(now, l.quietSince(), l.hangUpAfter):
		l.close()
	}
}

// timeOutTurn ends a turn that the model has left open. That is an error only if the
// person was owed an answer, and not after background noise.
func (l *liveBackend) timeOutTurn() {
	if l.replying && l.addressed && l.said == "" || !l.replying && l.deps.Mode == api.PushToTalk {
		l.fail(errNoAnswer)
		return
	}
	l.finishReading()
	l.close()
}
