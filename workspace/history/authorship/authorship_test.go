package authorship

import (
	"testing"

	"conduit/workspace/history/snapshot"
)

func TestBranchIsOwnOnlyWhileNobodyElseMovesIt(t *testing.T) {
	move := func(old, next string) snapshot.Changes {
		return snapshot.Changes{Git: []snapshot.GitChange{{Repo: "/shop", Kind: snapshot.Ref, Name: "spike", Old: old, New: next}}}
	}
	for name, c := range map[string]struct {
		steps      []snapshot.Changes
		own, fresh bool
	}{
		"made and moved":   {[]snapshot.Changes{move("", "a"), move("a", "c")}, true, true},
		"moved in between": {[]snapshot.Changes{move("", "a"), move("b", "c")}, true, false},
		"moved since":      {[]snapshot.Changes{move("", "a")}, false, false},
	} {
		if run, own := Of(nil, c.steps).Ref("/shop", snapshot.Ref, "spike", "c"); own != c.own || run.Made != c.fresh {
			t.Errorf("%s: own is %t, with %+v", name, own, run)
		}
	}
}
