package worktree

import (
	"cmp"
	"hash/crc32"
	"os"
	"strconv"
	"strings"

	"conduit/internal/api"
)

// Worktrees' ports lie above those that servers take by habit, and below those that the
// system gives to outgoing connections.
const (
	firstPort  = 20000
	portsEach  = 10
	portBlocks = 1000
)

// PortAt returns the first of the ports of the worktree that holds dir, or zero if there
// is no such worktree. One that has no ports yet gets them now.
func (m Manager) PortAt(dir string) (port api.Port, err error) {
	t, err := m.At(dir)
	if t == nil {
		return 0, err
	}
	if t.Port != 0 {
		return t.Port, nil
	}
	// No other field is written, since a merge or a removal may be under way.
	err = m.doc().Update(func(known *map[string]Tree) error {
		if stored, found := (*known)[t.Dir]; found {
			port = portFor(stored, *known)
			stored.Port = port
			(*known)[t.Dir] = stored
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return port, nil
}

// portFor returns the port that a worktree has had, unless another has taken it while it
// was removed. Otherwise it picks a free one, or zero if there is none.
func portFor(t Tree, known map[string]Tree) api.Port {
	taken := map[api.Port]bool{}
	for _, other := range known {
		if other.Dir != t.Dir && (other.Pending.Step != "" || exists(other.Dir)) {
			taken[other.Port] = true
		}
	}
	if had := cmp.Or(known[t.Dir].Port, t.Port); had != 0 && !taken[had] {
		return had
	}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table) // only Linux has it
		for _, port := range listeningIn(string(text)) {
			taken[port-port%portsEach] = true
		}
	}
	// The directory says where to begin, so that two people on one machine seldom meet.
	start := int(crc32.ChecksumIEEE([]byte(t.Dir)) % portBlocks)
	for i := range portBlocks {
		if port := api.Port(firstPort + (start+i)%portBlocks*portsEach); !taken[port] {
			return port
		}
	}
	return 0
}

// listeningIn returns the ports that are listened on, from a table of proc_net(5). Reading
// that takes the place of a probe, since Conduit opens no port.
func listeningIn(table string) (ports []api.Port) {
	const localAddress, state, listening = 1, 3, "0A"
	for line := range strings.Lines(table) {
		columns := strings.Fields(line)
		if len(columns) <= state || columns[state] != listening {
			continue
		}
		_, hex, _ := strings.Cut(columns[localAddress], ":")
		if port, err := strconv.ParseUint(hex, 16, 16); err == nil {
			ports = append(ports, api.Port(port))
		}
	}
	return ports
}
