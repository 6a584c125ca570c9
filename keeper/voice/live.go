package voice

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"conduit/internal/timeutil"

	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/keeper/voice/sonic"
)

// timing is a live path's, which tests shorten.
type timing struct {
	// A stream is replaced between turns from renewAfter on, and at renewBy even within
	// one. The service allows eight minutes.
	renewAfter, renewBy time.Duration
	// hangUpAfter ends a stream that nobody talks to. The service would, and bills till then.
	hangUpAfter time.Duration
	// answerWithin is how long the model may be silent when it is its turn.
	answerWithin time.Duration
	// settle is how long after the person's last sound all of it has been transcribed.
	settle time.Duration
}

var usualTiming = timing{
	renewAfter: 5 * time.Minute, renewBy: 7*time.Minute + 45*time.Second, hangUpAfter: 30 * time.Second,
	answerWithin: 10 * time.Second, settle: 2500 * time.Millisecond,
}

var (
	errNoAnswer  = errors.New("there was no answer from Nova Sonic; check the microphone and the network, and say it again")
	errOutOfTime = errors.New("the stream to Nova Sonic reached its time limit within a turn; say that again")
)

// live talks through Nova Sonic. A stream is opened whenever there is something to
// send and none is open, and is told the conversation so far.
type live struct {
	*Session
	timing
	approval
	tools   []llm.Tool
	history sonic.History

	stream *sonic.Stream
	// opened is when the stream was, and stirred when either side last did anything.
	opened, stirred time.Time
	// overheard means that the stream has heard what was not meant for it.
	overheard bool
	// untranscribed means that the model has not yet written down the latest sound.
	untranscribed bool
	turn
}

// turn is one exchange.
type turn struct {
	// addressed outlasts the turn, as the model may go on after a tool's result.
	replying, addressed bool
	asked, said         string
	// news is what Conduit had the model say, if the person did not ask.
	news  string
	calls int
}

func newLive(s *Session) *live {
	return &live{Session: s, timing: usualTiming, tools: s.parts.Desk.Tools()}
}

func (l *live) start() { l.connect() }

func (l *live) connect() *sonic.Stream {
	l.stirred = time.Now()
	if l.stream != nil {
		return l.stream
	}
	stream := sonic.New(sonic.Setup{
		System: l.line.Redact(l.parts.Desk.Instructions(deciding, replying)), Voice: l.parts.Settings.Voice,
		Tools: append(gateTools(), l.tools...), History: l.history,
	})
	l.stream = stream
	l.opened = l.stirred
	l.workers.Go(func() {
		stream.Run(l.line, func(e sonic.Event) { l.onStream(stream, func() { l.handle(e) }) })
	})
	return stream
}

// onStream posts something that is void once that stream has been hung up on.
func (l *live) onStream(stream *sonic.Stream, do func()) {
	l.post(func() {
		if l.stream == stream {
			l.stirred = time.Now()
			do()
		}
	})
}

// close hangs up, and forgets whatever the stream was in the middle of.
func (l *live) close() {
	if l.stream == nil {
		return
	}
	l.endTurn()
	l.stream.Close()
	l.stream = nil
	l.overheard = false
	l.untranscribed = false
	l.turn = turn{}
	l.held = nil
	l.reading = nil
}

func (l *live) discard() { l.close() }

// fail loses the stream, but not the session. The rest of an utterance that it had
// begun to hear is dropped.
func (l *live) fail(err error) {
	l.close()
	if l.started != nil {
		l.end(err)
	} else if l.ear.passing {
		l.spoil(err)
	} else {
		l.fault(err)
	}
}

func (l *live) hear(pcm []byte) {
	l.connect().Hear(pcm)
	l.untranscribed = l.untranscribed || isLoud(pcm) || l.ear.sounding == 0
}

func (l *live) pause() {
	if l.stream != nil {
		l.connect().Pause()
	}
}

func (l *live) announce(news string) {
	l.turn = turn{replying: true, addressed: true, news: l.line.Redact("[Conduit] Tell the person: " + news)}
	l.connect().Tell(l.news)
}

func (l *live) handle(e sonic.Event) {
	switch e := e.(type) {
	case sonic.Accepted:
		l.ready()
	case sonic.Failed:
		l.fail(e.Err)
	case sonic.Heard:
		l.heard(string(e))
	case sonic.Call:
		l.call(e)
	case sonic.Sound:
		l.replying = true
		l.untranscribed = false
		if l.addressed {
			l.speak(api.Speech{PCM: e})
		}
	case sonic.Hushed:
		l.speak(api.Speech{End: true})
	case sonic.Said:
		if l.addressed {
			l.said += " " + string(e)
			l.recite(string(e))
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

func (l *live) heard(transcript string) {
	_, woken := afterWakeWord(transcript, l.parts.Settings.WakeWord)
	opensTurn := !l.replying || !l.addressed
	if opensTurn {
		l.addressed = woken || l.followsReply()
		l.reading = nil
	}
	l.replying = true
	l.untranscribed = false
	if !l.addressed {
		l.overheard = true
		return
	}
	l.asked += " " + transcript
	l.readOut.Hear(transcript, opensTurn)
	l.emit(api.VoiceEvent{Heard: strings.TrimSpace(transcript)})
}

// endTurn puts what was said into the history, and into the Keeper's conversation.
func (l *live) endTurn() {
	l.speak(api.Speech{End: true})
	if asked, said := strings.TrimSpace(l.asked), strings.TrimSpace(l.said); asked+said != "" {
		l.history = l.history.With(l.line.Redact(cmp.Or(asked, l.news, "[Conduit] Go on.")), l.line.Redact(cmp.Or(said, "(no reply)")))
		l.workers.Go(func() { l.parts.Keeper.Record(asked, said) })
	}
	l.turn = turn{addressed: l.addressed, calls: l.calls}
}

func (l *live) tend(now time.Time) activity {
	l.tendApproval(now)
	l.tendStream(now)
	switch {
	case l.replying && l.reading.begun(&l.floor):
		return reciting
	case l.replying && l.addressed, l.untranscribed && !l.ear.open && l.parts.Mode == api.PushToTalk:
		return thinking
	case l.replying, l.untranscribed, l.readOut.Awaits(l.parts.Desk.Live.Gates(), now) && now.Before(l.readOut.Expires):
		return occupied // news of another gate would leave "approve it" unclear
	}
	return idle
}

func (l *live) deadlines() (times []time.Time) {
	if l.held != nil {
		times = append(times, l.ear.lastSound.Add(l.settle))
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
func (l *live) quietSince() time.Time { return timeutil.Later(l.stirred, l.floor.soundsUntil) }

func (l *live) tendStream(now time.Time) {
	switch {
	case l.stream == nil:
	case timeutil.Passed(now, l.opened, l.renewBy):
		l.fail(errOutOfTime)
	case l.ear.passing || l.calls > 0:
	case l.replying || l.untranscribed:
		if timeutil.Passed(now, l.quietSince(), l.answerWithin) {
			l.giveUp()
		}
	case l.overheard || timeutil.Passed(now, l.opened, l.renewAfter) || timeutil.Passed(now, l.quietSince(), l.hangUpAfter):
		l.close()
	}
}

// giveUp ends a turn that the model has not. Noise in the room is no fault.
func (l *live) giveUp() {
	if l.replying && l.addressed && l.said == "" || !l.replying && l.parts.Mode == api.PushToTalk {
		l.fail(errNoAnswer)
		return
	}
	l.finishReading()
	l.close()
}
