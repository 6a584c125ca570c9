package api

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"
)

func FuzzApply(f *testing.F) {
	f.Add([]byte(`{"shape":{"size":{"rows":2}},"rows":[{"y":1,"head":9,"tail":-1,"text":"x"}]}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		screen := Screen{Rows: []string{"one", "two"}}
		var frame Frame
		if json.Unmarshal(input, &frame) == nil {
			screen.Apply(frame)
		}
		if len(screen.Rows) > MaxSide {
			t.Errorf("%d rows", len(screen.Rows))
		}
	})
}

func TestFramesRebuildAnyScreen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "a", "b", "é", "è", "日", "旦", "\x1b[1m", "🚀", "🚁"}
	var sent, shown Screen
	for i := range 3000 {
		next := Screen{Shape: Shape{Size: Size{9, 8 + random.IntN(20)/19}, Hover: i%50 == 0}, Cursor: Cursor{X: random.IntN(2), Hidden: i%3 == 0}}
		next.Rows = make([]string, next.Size.Rows)
		for y := range next.Rows {
			for range random.IntN(4) {
				next.Rows[y] += pieces[random.IntN(len(pieces))]
			}
		}
		copy(next.Rows[random.IntN(3):], sent.Rows[min(random.IntN(12), len(sent.Rows)):])
		packed := i%2 == 0
		frame, _ := sent.Diff(next, packed)
		encoded, _ := json.Marshal(frame)
		var received Frame
		if err := json.Unmarshal(encoded, &received); err != nil {
			t.Fatal(err)
		}
		if packed {
			received = UnpackFrame(string(frame.Pack(nil)))
		}
		shown.Apply(received)
		sent = next
		if !slices.Equal(shown.Rows, next.Rows) || shown.Cursor != next.Cursor || shown.Shape != next.Shape {
			t.Fatalf("got %+v, want %+v", shown, next)
		}
		if _, changed := sent.Diff(next, true); changed {
			t.Fatal("an unchanged screen makes a frame")
		}
	}
}
