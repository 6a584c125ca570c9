package llm

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// maxFault bounds each part of a fault, in bytes.
const maxFault = 600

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
)

// fault is a failed request, with advice for the person.
type fault struct {
	cause cause
	// what says what went wrong, and next what to do about it under [[providers]].
	what, next string
	// location is where a redirect pointed.
	location string
	// wait is how long the provider asked to be left alone.
	wait time.Duration
	// whole means that the provider's other models would fail alike.
	whole bool
	// busy means that the same request may well work shortly.
	busy bool
}

func (f *fault) Error() string { return f.what }

// tidied returns the fault with each part on one short line, and no secret in it.
func (f fault) tidied(redact func(string) string) *fault {
	tidy := func(text string) string { return Clip(strings.Join(strings.Fields(redact(text)), " "), maxFault) }
	f.what = tidy(f.what)
	f.next = tidy(f.next)
	return &f
}

func cutOff() error {
	return &fault{what: "the reply broke off", next: "try again; if it goes on, check any proxy on the way"}
}

// statusFault explains an HTTP status, and keeps the provider's own words.
func statusFault(status int, header http.Header, message string) *fault {
	f := &fault{}
	what := "refused"
	switch {
	case status == http.StatusUnauthorized:
		f.cause = causeKeyRefused
		what = "the key was refused"
		f.next = "put a valid key in Settings"
		f.whole = true
	case status == http.StatusForbidden || status == http.StatusPaymentRequired:
		what = "not allowed"
		f.next = "check that the account has credit, and that the key may use this model"
		if status == http.StatusForbidden {
			f.cause = causeForbidden
		}
	case status == http.StatusTooManyRequests:
		what = "rate limited"
		f.next = "wait, or add a smaller model to the ladder"
		f.busy = true
	case status >= http.StatusInternalServerError:
		what = "overloaded or down"
		f.next = "wait, or add another provider to fall back on"
		f.busy = true
	case status < http.StatusBadRequest:
		what = "redirected, and a key is never sent on"
		f.whole = true
		f.cause = causeRedirected
		f.location = header.Get("Location")
		f.next = "if you trust " + f.location + ", make base_url lead there"
	default:
		f.cause = causeBadRequest
		f.next = "check base_url and the model's name"
	}
	f.what = fmt.Sprintf("%s (%d): %s", what, status, message)
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32); err == nil {
		f.wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		f.wait = time.Until(at)
	}
	return f
}
