package api

import (
	"slices"
	"testing"
)

func TestEnvIsChangedOnlyInCopies(t *testing.T) {
	env := Env{"A=1", "AB=2", "A=3"}
	if got := env.With("A", "4"); !slices.Equal(got, Env{"AB=2", "A=4"}) || env.Get("A") != "3" {
		t.Errorf("got %q from %q", got, env)
	}
	if Env(nil).Without() == nil {
		t.Error("an empty environment would inherit this process's")
	}
}
