package content

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func random(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestStoreReturnsWhatWasPutAfterAReopen(t *testing.T) {
	dir := t.TempDir()
	for _, size := range []int{0, 1, chunkSize - 1, chunkSize, 2*chunkSize + 5} {
		data := random(1, size)
		id := must(must(Open(dir)).PutBytes(data))
		if got := must(must(Open(dir)).Bytes(id)); !bytes.Equal(got, data) || id != must(IDOf(bytes.NewReader(data))) {
			t.Errorf("%d bytes came back as %d", size, len(got))
		}
	}
}

func TestStoreSharesWhatTwoVersionsHaveInCommon(t *testing.T) {
	s := must(Open(t.TempDir()))
	database := random(1, 5*chunkSize)
	var records []byte
	for i := range 20_000 {
		records = fmt.Appendf(records, "src/file%d.go\x00", i)
	}
	must(s.PutBytes(database))
	must(s.PutRecords(records))
	before := s.Size()

	database[3*chunkSize]++
	records = bytes.Replace(records, []byte("file77.go"), []byte("renamed.go"), 1)
	must(s.PutBytes(database))
	id := must(s.PutRecords(records))
	if grown := s.Size() - before; grown > chunkSize+20_000 || !bytes.Equal(must(s.Bytes(id)), records) {
		t.Errorf("two small changes took %d bytes", grown)
	}
}

func TestStoreSurvivesBeingCutOffAnywhere(t *testing.T) {
	dir := t.TempDir()
	s := must(Open(dir))
	first := must(s.PutBytes([]byte("first")))
	whole := s.Size()
	second := must(s.PutBytes([]byte("second")))
	segment := must(os.ReadFile(segmentPath(dir, 0)))
	for end := int(whole); end < len(segment); end++ {
		for _, tail := range [][]byte{nil, make([]byte, len(segment)-end)} {
			if err := os.WriteFile(segmentPath(dir, 0), append(bytes.Clone(segment[:end]), tail...), 0o600); err != nil {
				t.Fatal(err)
			}
			s := must(Open(dir))
			if !s.Has(first) || s.Has(second) {
				t.Fatalf("cut at %d, it has the first: %t, and the second: %t", end, s.Has(first), s.Has(second))
			}
			must(s.PutBytes([]byte("second")))
			if got := must(must(Open(dir)).Bytes(second)); string(got) != "second" {
				t.Fatalf("cut at %d and stored again, it is %q", end, got)
			}
		}
	}
}

func TestStoreNeverReturnsDamagedContent(t *testing.T) {
	dir := t.TempDir()
	s := must(Open(dir))
	id := must(s.PutBytes([]byte("secret")))
	segment := must(os.ReadFile(segmentPath(dir, 0)))
	if err := os.WriteFile(segmentPath(dir, 0), bytes.Replace(segment, []byte("secret"), []byte("sicret"), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Bytes(id); !errors.Is(err, ErrMissing) || s.Has(id) {
		t.Errorf("got %v", err)
	}
}

func TestSweepLeavesOnlyLiveBytesOnTheDisk(t *testing.T) {
	dir := t.TempDir()
	s := must(Open(dir))
	large := random(1, 2*chunkSize)
	kept := must(s.PutBytes(large))
	dropped := must(s.PutBytes([]byte("an old secret")))
	live := s.NewLive()
	live.Add(kept)
	if err := live.Sweep(); err != nil {
		t.Fatal(err)
	}
	s = must(Open(dir))
	if !bytes.Equal(must(s.Bytes(kept)), large) || s.Has(dropped) || s.Size() > live.Bytes+200 {
		t.Errorf("it has the dropped content: %t, in %d bytes", s.Has(dropped), s.Size())
	}
}
