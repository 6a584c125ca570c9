package server

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"testing"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/ptyhost"
	"conduit/store"
)

// emptyHost is a holder that has no panes, and cannot start one.
type emptyHost struct{ Host }

func (emptyHost) Sweep([]ptyhost.LostPane) error { return nil }

// noHolder is a PID that no process descends from.
const noHolder = -1

// serve runs a server in this process until the test ends.
func serve(t *testing.T, paths store.Paths, holderPID int) *Server {
	t.Helper()
	dir, err := os.MkdirTemp("", "conduit") //nolint:usetesting // t.TempDir may be too long for a socket's address
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	listener, err := net.Listen("unix", filepath.Join(dir, "s"))
	must(t, err)
	s, err := New(Deps{Paths: paths, Host: emptyHost{}, HolderPID: holderPID, Listener: listener})
	must(t, err)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		s.Serve(t.Context())
	}()
	t.Cleanup(func() { <-ended })
	return s
}

func connect(t *testing.T, s *Server, hello rpc.Hello) *rpc.Client {
	t.Helper()
	conn, err := rpc.Dial(s.deps.Listener.Addr().String())
	must(t, err)
	client, err := rpc.Connect(context.Background(), conn, hello)
	must(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestServerKeepsAProjectForTheNext(t *testing.T) {
	paths := store.Under(t.TempDir())
	first := connect(t, serve(t, paths, noHolder), rpc.Hello{})
	_, err := api.AddProject.Call(t.Context(), first, api.NewProject{Dir: t.TempDir(), Name: "shop"})
	must(t, err)

	next := connect(t, serve(t, paths, noHolder), rpc.Hello{})
	projects, err := api.ListProjects.Call(t.Context(), next, rpc.None{})
	if err != nil || len(projects) != 1 || projects[0].Name != "shop" {
		t.Errorf("got %+v, %v", projects, err)
	}
	if _, err := api.StopAgent.Call(t.Context(), next, "nobody"); rpc.CodeOf(err) != rpc.NotFound {
		t.Errorf("an unknown agent gave %v", err)
	}
}

func TestServerTrustsTheKernelOverTheCaller(t *testing.T) {
	s := serve(t, store.Under(t.TempDir()), os.Getppid())
	claimsOutside := connect(t, s, rpc.Hello{Under: rpc.Outside})
	if _, err := api.Decide.Call(t.Context(), claimsOutside, api.Decision{ID: "1", Outcome: api.Approved}); rpc.CodeOf(err) != rpc.Forbidden {
		t.Errorf("a process under the holder got %v", err)
	}
}
