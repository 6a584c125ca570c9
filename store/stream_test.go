package store

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAStreamRotatesAndKeepsItsNewestInOrder(t *testing.T) {
	type record struct {
		N       int
		Padding string
	}
	stream := Stream[record](filepath.Join(t.TempDir(), "s.jsonl"))
	const perFile, written = 2, 2 * (streamFiles + 3)
	padding := strings.Repeat("x", streamSize/perFile)
	for n := range written {
		if err := stream.Append(record{n, padding}); err != nil {
			t.Fatal(err)
		}
	}
	want := written
	for r, err := range stream.Backward(nil) {
		want--
		if err != nil || r.N != want {
			t.Fatalf("got %d, %v; want %d", r.N, err, want)
		}
	}
	if kept := written - want; kept != perFile*(streamFiles+1) {
		t.Errorf("%d are kept", kept)
	}
}

func TestATornLineInAStreamCostsOnlyItself(t *testing.T) {
	stream := Stream[string](filepath.Join(t.TempDir(), "s.jsonl"))
	write(t, string(stream), `{"version":1,"data":"a"}`+"\n"+`{"version":1,"da`)
	if err := stream.Append("c"); err != nil {
		t.Fatal(err)
	}
	var got []string
	for text := range stream.Backward(nil) {
		got = append(got, text)
	}
	if strings.Join(got, "") != "ca" {
		t.Errorf("got %q", got)
	}
}
