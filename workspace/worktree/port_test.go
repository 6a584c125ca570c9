package worktree

import (
	"slices"
	"testing"

	"conduit/internal/api"
)

func TestPortsAreNeverSharedAndAreKeptWhileFree(t *testing.T) {
	known := map[string]Tree{}
	live := pending{Step: stepCreate}
	first := Tree{Dir: "/first", Pending: live}
	first.Port = portFor(first, known)
	if first.Port < firstPort || first.Port%portsEach != 0 {
		t.Fatalf("the port is %d", first.Port)
	}
	if again := portFor(Tree{Dir: first.Dir}, map[string]Tree{first.Dir: {Port: firstPort}}); again != firstPort {
		t.Errorf("a record that was read before it had a port gets %d", again)
	}

	known["/other"] = Tree{Dir: "/other", Port: first.Port}
	if port := portFor(first, known); port != first.Port {
		t.Errorf("a worktree that was deleted by hand holds on to %d", first.Port)
	}
	known["/other"] = Tree{Dir: "/other", Port: first.Port, Pending: live}
	if port := portFor(first, known); port == first.Port || port == 0 {
		t.Errorf("a restored worktree gets %d, and another has %d", port, first.Port)
	}
}

func TestPortIsGivenToAnOldRecordWhenFirstNeeded(t *testing.T) {
	f := newFixture(t)
	old := f.newTree()
	old.Port = 0
	f.check(f.doc().Save(map[string]Tree{old.Dir: old}))
	port, err := f.PortAt(old.Dir + "/sub")
	f.check(err)
	f.check(f.finish(old))
	if outside, _ := f.PortAt(f.repo); port == 0 || f.stored().Port != port || outside != 0 {
		t.Errorf("it got %d, %d is stored, and the main checkout has %d", port, f.stored().Port, outside)
	}
}

func TestPortsThatAreListenedOnAreReadFromTheTable(t *testing.T) {
	const table = `  sl  local_address rem_address   st tx_queue rx_queue
   0: 0100007F:4E23 00000000:0000 0A 00000000:00000000
   1: 0100007F:4E34 0100007F:9C40 01 00000000:00000000
   2: 00000000000000000000000001000000:6989 00000000000000000000000000000000:0000 0A 00000000:00000000
`
	if got := listeningIn(table); !slices.Equal(got, []api.Port{20003, 27017}) {
		t.Errorf("got %v", got)
	}
}
