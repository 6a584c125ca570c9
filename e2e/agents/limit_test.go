//go:build agents

package agents

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"conduit/e2e/fakemodel"
	"conduit/internal/api"
)

// exhaustible puts a proxy before the model. After a call of the function that it
// returns, requests are refused until a time, as a subscription's are at its limit.
func (s testEnv) exhaustible() (exhaustUntil func(time.Time)) {
	model, err := url.Parse(s.model.URL)
	s.Check(err)
	proxy := httputil.NewSingleHostReverseProxy(model)
	var resets atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		at := resets.Load()
		if time.Now().Unix() >= at {
			proxy.ServeHTTP(w, r)
			return
		}
		for name, value := range map[string]string{
			"Content-Type":                                     "application/json",
			"anthropic-ratelimit-unified-status":               "rejected",
			"anthropic-ratelimit-unified-representative-claim": "five_hour",
			"anthropic-ratelimit-unified-reset":                fmt.Sprint(at),
			"anthropic-ratelimit-unified-5h-utilization":       "1",
			"anthropic-ratelimit-unified-5h-reset":             fmt.Sprint(at),
			"x-codex-primary-used-percent":                     "100",
			"x-codex-primary-window-minutes":                   "300",
			"x-codex-primary-reset-at":                         fmt.Sprint(at),
		} {
			w.Header().Set(name, value)
		}
		w.WriteHeader(http.StatusTooManyRequests)
		if strings.HasSuffix(r.URL.Path, "/responses") {
			fmt.Fprintf(w, `{"error":{"type":"usage_limit_reached","message":"The usage limit has been reached","plan_type":"plus","resets_at":%d}}`, at)
			return
		}
		fmt.Fprint(w, `{"type":"error","error":{"type":"rate_limit_error","message":"This request would exceed your account's rate limit."}}`)
	}))
	s.t.Cleanup(server.Close)
	s.model.URL = server.URL
	return func(at time.Time) { resets.Store(at.Unix()) }
}

func TestLimitGoesOnWhenItResetsEvenAfterACrash(t *testing.T) {
	forEachCLI(t, []cli{claude, codex}, func(t *testing.T, c cli) {
		s := newTestEnv(t, fakemodel.On("limit has reset", fakemodel.Shell("touch went-on"), fakemodel.Say("Back at work.")))
		exhaustUntil := s.exhaustible()
		args := c.setUp(s, promptsOff)
		if c.kind == codex.kind { // or an old one offers a cheaper model, in a dialog that is the person's to answer
			args = append(args, "-c", "notice.hide_rate_limit_model_nudge=true")
		}
		s.Setenv("ANTHROPIC_API_KEY", "") // which has no limits
		s.Setenv("CLAUDE_CODE_OAUTH_TOKEN", dummyKey)
		s.start(c.kind, "alice", args...)
		term := s.Attach(120, 30, "attach", "alice")
		term.WaitFor("alice")

		resets := in(12 * time.Second)
		exhaustUntil(resets)
		s.Must("send", "alice", "write the report")
		s.Until("alice is stopped by her limit", func() bool {
			a := s.Agent("alice")
			return a.Limited && a.Error != ""
		})
		if said := s.Must("auto-continue", "alice"); !strings.Contains(said, "waits for you") {
			t.Fatalf("by default, %s", said)
		}
		term.Keys("C-b", "U")
		term.WaitFor("limit: goes on", "(3 left)")
		term.Shoot(c.kind + "-limit")
		s.Crash()
		if listed := s.Must("ls"); !strings.Contains(listed, "limit reached; goes on") {
			t.Errorf("ls says:\n%s", listed)
		}

		s.Until("alice goes on", func() bool { return s.Exists("went-on") })
		s.WaitScreen("alice", "Back at work.")
		if a := s.WaitState("alice", api.Idle); a.AutoContinue.On || a.Limited {
			t.Errorf("after going on, alice is %+v", a)
		}
		if activity := s.Must("activity"); !strings.Contains(activity, "told to go on (2 left)") {
			t.Errorf("the activity is:\n%s", activity)
		}
	})
}
