package turn

import (
	"slices"
	"testing"

	"conduit/internal/api"
)

func TestInspectionReplacesItsFlagsAndKeepsWhatWasNotSaved(t *testing.T) {
	loop, claim, gap := Flag{Kind: api.FlagLoop}, Flag{Kind: api.FlagUnverifiedClaim}, Flag{Kind: api.FlagNotSaved}
	folder := Folder(t.TempDir())
	for _, e := range []Entry{
		{Start: &Start{Prompt: "work"}},
		{Call: &Call{Key: "a", Text: "make"}},
		{Inspection: &Inspection{Flags: []Flag{loop}}},
		{Flag: &gap},
		{Call: &Call{Key: "a", Finished: true, Result: "ok"}},
		{Inspection: &Inspection{Flags: []Flag{claim}}},
	} {
		if err := folder.Log(1).Append(e); err != nil {
			t.Fatal(err)
		}
	}
	got, err := folder.Read(1)
	calls := []Call{{Key: "a", Text: "make", Finished: true, Result: "ok"}}
	if err != nil || !slices.Equal(got.Flags, []Flag{claim, gap}) || !slices.Equal(got.Calls, calls) {
		t.Errorf("the turn is %+v, with %v", got, err)
	}
}
