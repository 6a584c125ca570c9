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

// fault is a failure with its remedy.
type fault struct {
	what, next string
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
	f.what, f.next = tidy(f.what), tidy(f.next)
	return &f
}

func cutOff() error {
	return &fault{what: "the reply broke off", next: "try again; if it goes on, check any proxy on the way"}
}

func silentFor(span time.Duration) error {
	return &fault{what: fmt.Sprintf("no answer within %v", span), next: "check base_url and the network"}
}

// statusFault explains an HTTP status, and keeps the provider's own words.
func statusFault(status int, header http.Header, message string) *fault {
	f := &fault{next: "check base_url and the model's name"}
	what := "refused"
	switch {
	case status == http.StatusUnauthorized:
		what, f.next, f.whole = "the key was refused", "put a valid key in Settings", true
	case status == http.StatusForbidden || status == http.StatusPaymentRequired:
		what, f.next = "not allowed", "check that the account has credit, and that the key may use this model"
	case status == http.StatusTooManyRequests:
		what, f.next, f.busy = "rate limited", "wait, or add a smaller model to the ladder", true
	case status >= http.StatusInternalServerError:
		what, f.next, f.busy = "overloaded or down", "wait, or add another provider to fall back on", true
	case status < http.StatusBadRequest:
		what, f.whole = "redirected, and a key is never sent on", true
		f.next = "if you trust " + header.Get("Location") + ", make base_url lead there"
	}
	f.what = fmt.Sprintf("%s (%d): %s", what, status, message)
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32); err == nil {
		f.wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		f.wait = time.Until(at)
	}
	return f
}
