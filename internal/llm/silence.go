package llm

import (
	"context"
	"fmt"
	"io"
	"time"
)

const (
	// maxRequestTime ends a reply that trickles on for ever.
	maxRequestTime = 30 * time.Minute
	// wholeReplyFactor multiplies the time limit for a reply that cannot be streamed, since
	// that is silent until it is done.
	wholeReplyFactor = 5
)

// silenceTimer cancels a request whose provider has sent nothing for too long. It travels in the
// request's context, which is all that the AWS SDK hands on to the HTTP client.
type silenceTimer struct {
	timer *time.Timer
	limit time.Duration
}

type silenceKey struct{}

// withSilenceLimit returns a context for one request. If it times out, its cause is a *failure.
func withSilenceLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	longest := max(maxRequestTime, limit)
	ctx, stop := context.WithTimeoutCause(ctx, longest, &failure{message: fmt.Sprintf("timed out, still replying after %s", longest), remedy: "use a faster model"})
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() {
		cancel(&failure{message: fmt.Sprintf("timed out: nothing came for %s or more", limit), remedy: "check the network, or raise timeout under [models]"})
	})
	return context.WithValue(ctx, silenceKey{}, silenceTimer{timer, limit}), func() {
		timer.Stop()
		stop()
	}
}

// expectWholeReply gives the request the longer limit of a reply that is not streamed.
func expectWholeReply(ctx context.Context) {
	if s, ok := ctx.Value(silenceKey{}).(silenceTimer); ok {
		s.timer.Reset(wholeReplyFactor * s.limit)
	}
}

// watchSilence has each read of a body restart the request's timer, if it has one.
func watchSilence(ctx context.Context, body io.ReadCloser) io.ReadCloser {
	if s, ok := ctx.Value(silenceKey{}).(silenceTimer); ok {
		return watchedBody{body, s}
	}
	return body
}

type watchedBody struct {
	io.ReadCloser
	silence silenceTimer
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if n > 0 {
		b.silence.timer.Reset(b.silence.limit)
	}
	return n, err
}
