package llm

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// maxFailureText bounds a failure's message and its remedy, in bytes.
const maxFailureText = 600

// cause classifies a failure, so that a caller with settings of its own can give its
// own remedy. See [SpeechClient.remedy].
type cause int

const (
	causeOther cause = iota
	causeNoKey
	causeKeyRefused
	causeForbidden
	causeRedirected
	causeBadRequest
	causeUnreachable
	causeUnknownModel
	causeAWSCredentialsRefused
	// causeUnusable is a reply that was cut off, refused or not what was asked for.
	causeUnusable
)

// failure is a failed request, with advice for the person.
type failure struct {
	cause cause
	// message says what went wrong, and remedy what to do about it under [[providers]].
	message, remedy string
	// location is where a redirect pointed.
	location string
	// retryAfter is the provider's Retry-After.
	retryAfter time.Duration
	// providerWide means that the provider's other models would fail alike.
	providerWide bool
	// busy means that the same request may well work shortly.
	busy bool
}

func (f *failure) Error() string { return f.message }

// sanitized returns a copy whose message and remedy are each one short line, with secrets
// removed.
func (f failure) sanitized(redact func(string) string) *failure {
	tidy := func(text string) string { return Clip(strings.Join(strings.Fields(redact(text)), " "), maxFailureText) }
	f.message = tidy(f.message)
	f.remedy = tidy(f.remedy)
	return &f
}

func truncatedReply() error {
	return &failure{message: "the reply broke off", remedy: "try again; if it goes on, check any proxy on the way"}
}

// statusFailure explains an HTTP status, and keeps the provider's own words.
func statusFailure(status int, header http.Header, message string) *failure {
	f := &failure{}
	summary := "refused"
	switch {
	case status == http.StatusUnauthorized:
		f.cause = causeKeyRefused
		summary = "the key was refused"
		f.remedy = "put a valid key in Settings"
		f.providerWide = true
	case status == http.StatusForbidden || status == http.StatusPaymentRequired:
		summary = "not allowed"
		f.remedy = "check that the account has credit, and that the key may use this model"
		if status == http.StatusForbidden {
			f.cause = causeForbidden
		}
	case status == http.StatusTooManyRequests:
		summary = "rate limited"
		f.remedy = "wait, or add a smaller model to the ladder"
		f.busy = true
	case status >= http.StatusInternalServerError:
		summary = "overloaded or down"
		f.remedy = "wait, or add another provider to fall back on"
		f.busy = true
	case status < http.StatusBadRequest:
		summary = "redirected, and a key is never sent on"
		f.providerWide = true
		f.cause = causeRedirected
		f.location = header.Get("Location")
		f.remedy = "if you trust " + f.location + ", make base_url lead there"
	case namesRetiredModel(status, message):
		f.cause = causeUnknownModel
		summary = "this model is retired or unknown"
		f.remedy = "name a current one under models, or leave models out for the defaults"
	case strings.Contains(message, "context size") || strings.Contains(message, "context length"):
		summary = "the request is too long for the model"
		f.remedy = largerContext
	default:
		f.cause = causeBadRequest
		f.remedy = "check base_url and the model's name"
	}
	f.message = fmt.Sprintf("%s (%d): %s", summary, status, message)
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32); err == nil {
		f.retryAfter = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		f.retryAfter = time.Until(at)
	}
	return f
}

// namesRetiredModel reports whether a refusal is of the model's name. Providers answer alike for
// a model that is gone and for one that never was.
func namesRetiredModel(status int, message string) bool {
	gone := status == http.StatusNotFound || status == http.StatusGone ||
		strings.Contains(message, "has been deprecated") || strings.Contains(message, "decommissioned")
	return gone && strings.Contains(strings.ToLower(message), "model")
}
