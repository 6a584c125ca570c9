package fakemodel

import (
	"fmt"
	"net/http"
	"time"
)

// The windows of a subscription's allowance.
const (
	FiveHours = 5 * time.Hour
	Week      = 7 * 24 * time.Hour
)

// Limit is how much of one window is used.
type Limit struct {
	Window  time.Duration
	Percent float64
	Resets  time.Time
}

// SetLimits has every later reply report the limits, of which there are up to two.
func (s *Server) SetLimits(limits ...Limit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limits = limits
}

// reportLimits sets the headers that Claude Code reads, which name a window by its
// length, and those that Codex reads, which name it by its place.
func (s *Server) reportLimits(header http.Header) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, limit := range s.limits {
		resets := fmt.Sprint(limit.Resets.Unix())

		claude := "anthropic-ratelimit-unified-" + map[time.Duration]string{FiveHours: "5h", Week: "7d"}[limit.Window]
		header.Set("anthropic-ratelimit-unified-status", "allowed")
		header.Set(claude+"-utilization", fmt.Sprint(limit.Percent/100))
		header.Set(claude+"-reset", resets)

		codex := "x-codex-" + []string{"primary", "secondary"}[i]
		header.Set(codex+"-used-percent", fmt.Sprint(limit.Percent))
		header.Set(codex+"-window-minutes", fmt.Sprint(limit.Window.Minutes()))
		header.Set(codex+"-reset-at", resets)
	}
}
