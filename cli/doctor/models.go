package doctor

import (
	"context"
	"fmt"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

func (e Environment) models(ctx context.Context) (findings []Finding) {
	report, err := api.TestProviders.Call(ctx, e.Server, rpc.None{})
	if err != nil {
		return unchecked(err)
	} else if len(report.Tests) == 0 {
		return found(Note, "no provider is set up; gates work without one, but the Supervisor's reading and Luna do not",
			"add one in Settings (prefix, then S), or under [[providers]] in "+e.ConfigFile)
	}
	for _, test := range report.Tests {
		if name := fmt.Sprintf("%s %s, to %s: ", test.Provider, test.Model, test.Destination); test.Error == "" {
			findings = append(findings, found(OK, name+"answered with a tool call", "")...)
		} else {
			findings = append(findings, found(Fail, name+test.Error, test.Next)...)
		}
	}
	return append(findings, history(report.Before)...)
}

func history(s api.ModelStatus) (findings []Finding) {
	if s.Provider != "" {
		findings = found(Note, fmt.Sprintf("last answered before this test: %s %s", s.Provider, s.Model), "")
	}
	if s.Error != "" {
		findings = append(findings, found(Note, fmt.Sprintf("last fault, at %s: %s", s.ErrorAt.Local().Format(time.DateTime), s.Error), "")...)
	}
	used := fmt.Sprintf("today: calls %s, tokens %s", outOf(s.Calls, s.CallCap), outOf(s.Tokens, s.TokenCap))
	if s.Capped() {
		return append(findings, found(Warn, used+"; the daily cap is reached", "raise daily_calls or daily_tokens under [models], or wait for midnight")...)
	}
	return append(findings, found(Note, used, "")...)
}

func outOf(used, limit int64) string {
	if limit == 0 {
		return fmt.Sprint(used)
	}
	return fmt.Sprint(used, " of ", limit)
}
