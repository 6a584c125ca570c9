package github

import (
	"encoding/json"
	"testing"

	"conduit/internal/api"
)

func TestCISumsUpCheckRunsAndStatusContexts(t *testing.T) {
	const (
		passed  = `{"__typename": "CheckRun", "name": "test", "status": "COMPLETED", "conclusion": "SUCCESS", "startedAt": "2026-01-02T00:00:00Z"}`
		earlier = `{"__typename": "CheckRun", "name": "test", "status": "COMPLETED", "conclusion": "FAILURE", "startedAt": "2026-01-01T00:00:00Z"}`
		queued  = `{"__typename": "CheckRun", "name": "lint", "status": "QUEUED", "conclusion": "", "startedAt": "0001-01-01T00:00:00Z"}`
		broken  = `{"__typename": "StatusContext", "context": "deploy", "state": "ERROR"}`
	)
	for rollup, want := range map[string]api.CheckState{
		"null":                             "",
		"[" + passed + "," + earlier + "]": api.CheckPassed,
		"[" + passed + "," + queued + "]":  api.CheckRunning,
		"[" + queued + "," + broken + "]":  api.CheckFailed,
	} {
		var statuses []status
		if err := json.Unmarshal([]byte(rollup), &statuses); err != nil {
			t.Fatal(err)
		}
		if got := sumUp(statuses); got != want {
			t.Errorf("%s is %q, want %q", rollup, got, want)
		}
	}
}
