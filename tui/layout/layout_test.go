package layout

import (
	"encoding/json"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"
)

var stage = image.Rect(0, 1, 120, 41)

func arranged(mode Mode, agents ...string) *Arrangement {
	a := &Arrangement{Mode: mode}
	a.Sync(agents)
	return a
}

func placed(t *testing.T, a *Arrangement, want string) {
	t.Helper()
	if got := fmt.Sprint(a.Place(stage)); got != want {
		t.Errorf("the slots are\n%s, want\n%s", got, want)
	}
}

func TestArrangementKeepsItsInvariantsUnderRandomChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	a := arranged(Grid)
	area := stage
	var agents []string
	point := func() image.Point { return image.Pt(random.IntN(240)-20, random.IntN(80)-10) }
	for step := range 20000 {
		switch id := fmt.Sprint(step); random.IntN(11) {
		case 0:
			agents = append(agents, id)
		case 1:
			agents = append(agents, id)
			a.Split(Split{Shell: id, From: a.Focus, FromAgent: step%3 > 0, Below: step%2 == 0})
			a.SetFocus(id)
		case 2, 3:
			agents = slices.DeleteFunc(agents, func(string) bool { return random.IntN(5) == 0 })
		case 4:
			area = image.Rect(3, 1, 4+random.IntN(200), 2+random.IntN(60))
		case 5:
			a.NextMode()
		case 6:
			a.Step(1)
		case 7:
			a.Swap(-1)
		case 8:
			a.Resize(area, point().Div(8))
			a.Move(area, point().Div(8))
		case 9:
			drag := a.Grab(area, point())
			if drag != nil {
				drag(point())
			}
		case 10:
			stored, err := json.Marshal(a)
			a = new(Arrangement)
			if err != nil || json.Unmarshal(stored, a) != nil {
				t.Fatalf("step %d: cannot store %s: %v", step, stored, err)
			}
		}
		a.Sync(agents)
		if problem := check(a, area); problem != "" {
			t.Fatalf("step %d: %s in %v: %v", step, problem, area, a.Place(area))
		}
	}
}

func check(a *Arrangement, area image.Rectangle) (problem string) {
	if len(a.Order) == 0 || a.ShowsCards() {
		return ""
	}
	slots := a.Place(area)
	cells := 0
	for i, slot := range slots {
		cells += slot.Area.Dx() * slot.Area.Dy()
		if g := a.groupOf(slot.Agent); a.tiled() && g.Agent == slot.Agent && slot.Area.Dx() < minAgentWidth {
			beside := func(s Slot) bool { return slices.Contains(g.Panes, s.Agent) && s.Area.Min.X != slot.Area.Min.X }
			if slices.ContainsFunc(slots, beside) {
				return "a shell squeezes its agent"
			}
		}
		if slot.Area.Empty() || !slot.Area.In(area) {
			return "a pane is out of the area"
		}
		if a.tiled() && slices.ContainsFunc(slots[:i], func(s Slot) bool { return s.Area.Overlaps(slot.Area) }) {
			return "tiles overlap"
		}
	}
	switch {
	case !slices.ContainsFunc(slots, func(s Slot) bool { return s.Agent == a.Focus }):
		return "the focus is hidden"
	case a.tiled() && cells != area.Dx()*area.Dy():
		return "tiles leave a gap"
	}
	return ""
}

func TestArrangementToleratesBadStoredValues(t *testing.T) {
	var a Arrangement
	stored := `{"mode":"9-up","order":["x","a"],"focus":"x","first":-7,"groups":[null,{"panes":["a","z"],"tiles":{}},{"panes":["x","a"]}],"tiles":{"share":-3,"a":{"share":1e99}},"floats":[{"agent":"a","x":9,"w":-1}]}`
	if err := json.Unmarshal([]byte(stored), &a); err != nil {
		t.Fatal(err)
	}
	a.Sync([]string{"a", "b", "c"})
	for ; a.Mode != TwoUp; a.NextMode() {
		if problem := check(&a, stage); problem != "" {
			t.Errorf("%s: %s", a.Mode, problem)
		}
	}
}

func TestSplitCutsTheFocusedPaneAndClosingUndoesIt(t *testing.T) {
	a := arranged(TwoUp, "a", "b")
	a.Split(Split{Shell: "shell", From: "a", FromAgent: true, Below: true})
	a.SetFocus("shell")
	placed(t, a, "[{a (0,1)-(60,21)} {shell (0,21)-(60,41)} {b (60,1)-(120,41)}]")
	a.Sync([]string{"a", "b"})
	if a.Focus != "a" {
		t.Errorf("the focus went to %s", a.Focus)
	}
	placed(t, a, "[{a (0,1)-(60,41)} {b (60,1)-(120,41)}]")
}

func TestSplitLeavesTheAgentAUsableWidth(t *testing.T) {
	a := arranged(OneUp, "a", "b")
	a.Split(Split{Shell: "shell", From: "a", FromAgent: true})
	for width, want := range map[int]string{
		180: "[{a (0,0)-(90,40)} {shell (90,0)-(180,40)}]",
		100: "[{a (0,0)-(60,40)} {shell (60,0)-(100,40)}]",
		80:  "[{a (0,0)-(80,20)} {shell (0,20)-(80,40)}]",
	} {
		if got := fmt.Sprint(a.Place(image.Rect(0, 0, width, 40))); got != want {
			t.Errorf("at %d columns the slots are %s, want %s", width, got, want)
		}
	}
}

func TestSplitShellComesAndGoesWithItsAgent(t *testing.T) {
	a := arranged(OneUp, "a", "b")
	a.Split(Split{Shell: "shell", From: "a", FromAgent: true})
	a.Resize(stage, Right.Mul(10))
	a.SetFocus("b")
	placed(t, a, "[{b (0,1)-(120,41)}]")
	a.Swap(-1)
	a.SetFocus("shell")
	placed(t, a, "[{a (0,1)-(70,41)} {shell (70,1)-(120,41)}]")
	a.Sync([]string{"a", "b"})
	placed(t, a, "[{a (0,1)-(120,41)}]")
}

func TestDividerStopsWherePanesAreStillUsable(t *testing.T) {
	a := arranged(ThreeUp, "a", "b", "c")
	a.Grab(stage, image.Pt(59, 5))(image.Pt(500, 5))
	a.SetFocus("c")
	a.Resize(stage, Up.Mul(3))
	placed(t, a, "[{a (0,1)-(104,41)} {b (104,1)-(120,18)} {c (104,18)-(120,41)}]")
}

func TestNeighbours(t *testing.T) {
	slots := arranged(ThreeUp, "a", "b", "c").Place(stage)
	for _, test := range []struct {
		from string
		way  image.Point
		want string
	}{{"a", Right, "b"}, {"b", Down, "c"}, {"c", Left, "a"}, {"c", Up, "b"}, {"a", Down, ""}, {"a", Left, ""}} {
		if got := Neighbour(slots, test.from, test.way); got != test.want {
			t.Errorf("%v of %s is %q, want %q", test.way, test.from, got, test.want)
		}
	}
}

func TestBoardScrollsToTheFocusedCard(t *testing.T) {
	groups := [][]string{{"a", "b", "c", "d"}, nil, {"e", "f", "g", "h"}}
	for _, area := range []image.Rectangle{image.Rect(0, 1, 120, 13), image.Rect(0, 1, 40, 13)} {
		for i, group := range groups {
			for j, focus := range group {
				if card := Cards(area, groups, focus)[i].Cards[j]; !card.Area.In(area) {
					t.Errorf("%v is outside %v", card, area)
				}
			}
		}
	}
}
