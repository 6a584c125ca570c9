package wire

import (
	"slices"
	"testing"
)

func TestWords(t *testing.T) {
	for _, c := range [][2]string{
		{Shorten("größer", 6), "größer"},
		{Shorten("größer", 3), "grö…"},
		{Some([]string{"a", "b"}, 2), "a, b"},
		{Some([]string{"a", "b", "c"}, 2), "a, b and 1 more"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestAnEnvIsChangedOnlyInCopies(t *testing.T) {
	env := Env{"A=1", "AB=2", "A=3"}
	if got := env.With("A", "4"); !slices.Equal(got, Env{"AB=2", "A=4"}) || env.Get("A") != "3" {
		t.Errorf("got %q from %q", got, env)
	}
	if Env(nil).Without() == nil {
		t.Error("an empty environment would inherit this process's")
	}
}
