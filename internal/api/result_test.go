package api

import (
	"strings"
	"testing"
)

func TestCommitSubjectIsTheTasksFirstSentence(t *testing.T) {
	for task, want := range map[string]string{
		"":                                "",
		" Fix the login. Then add tests.": "Fix the login",
		"Bump to v1.2.\nDetails follow":   "Bump to v1.2",
		strings.Repeat("word ", 30):       strings.Repeat("word ", 13) + "word…",
	} {
		if got := CommitSubject(task); got != want {
			t.Errorf("%q gives %q, want %q", task, got, want)
		}
	}
}
