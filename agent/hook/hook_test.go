package hook

import (
	"context"
	"errors"
	"io"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

const payload = `{"tool_name":"Bash"}`

// handler is a fake server's answer to a hook. It closes conn to act as a crashed server.
type handler func(conn *rpc.Conn, ctx context.Context, event api.Hook) (api.HookReply, error)

// serving returns a dialFunc that connects to a fake server over an in-memory pipe.
func serving(t *testing.T, handle handler) dialFunc {
	mux := rpc.NewMux[*rpc.Conn]()
	rpc.Handle(mux, api.RunHook, handle)
	return func(string) (io.ReadWriteCloser, error) {
		client, server := net.Pipe()
		conn := rpc.NewConn(server)
		go func() {
			_ = mux.Serve(t.Context(), conn, func(context.Context, rpc.Hello) (*rpc.Conn, rpc.Welcome, error) {
				return conn, rpc.Welcome{}, nil
			})
		}()
		return client, nil
	}
}

type result struct {
	status         int
	stdout, stderr string
}

func runHook(dial dialFunc, stdin string, args ...string) result {
	var stdout, stderr strings.Builder
	h := hook{stdin: strings.NewReader(stdin), stdout: &stdout, stderr: &stderr, dial: dial}
	status := h.run("claude", args)
	return result{status, stdout.String(), stderr.String()}
}

func (r result) wantFailure(t *testing.T, status int, message string) {
	t.Helper()
	if r.status != status || r.stdout != "" || !strings.Contains(r.stderr, message) {
		t.Errorf("got %+v, want status %d, no output and %q on stderr", r, status, message)
	}
}

func noDial(t *testing.T) dialFunc {
	return func(string) (io.ReadWriteCloser, error) {
		t.Error("the hook dialled the server")
		return nil, errors.New("no server")
	}
}

func TestHookRelaysEventAndPrintsReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dial := serving(t, func(_ *rpc.Conn, _ context.Context, event api.Hook) (api.HookReply, error) {
			if event.Kind != "claude" || string(event.Payload) != payload || event.Request == "" {
				t.Errorf("the server got %+v", event)
			}
			return api.HookReply{Output: "allow"}, nil
		})
		if got := runHook(dial, payload, "--gate"); got != (result{stdout: "allow"}) {
			t.Errorf("got %+v", got)
		}
	})
}

func TestHookRedialsLostServerWithSameRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const crashes = 2
		requests := make(chan string, crashes+1)
		dial := serving(t, func(conn *rpc.Conn, _ context.Context, event api.Hook) (api.HookReply, error) {
			requests <- event.Request
			if len(requests) <= crashes {
				return api.HookReply{}, conn.Close()
			}
			return api.HookReply{Output: "allow"}, nil
		})
		if got := runHook(dial, payload, "--gate"); got != (result{stdout: "allow"}) {
			t.Fatalf("got %+v", got)
		}
		first := <-requests
		for range crashes {
			if again := <-requests; again != first {
				t.Errorf("the request was %q and then %q", first, again)
			}
		}
	})
}

func TestHookRefusesWhenLostServerDoesNotReturn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crashing := serving(t, func(conn *rpc.Conn, _ context.Context, _ api.Hook) (api.HookReply, error) {
			return api.HookReply{}, conn.Close()
		})
		dials := 0
		dial := func(socket string) (io.ReadWriteCloser, error) {
			dials++
			if dials > 1 {
				return nil, errors.New("connection refused")
			}
			return crashing(socket)
		}
		runHook(dial, payload, "--gate").wantFailure(t, 2, "no verdict: connection refused")
	})
}

func TestHookFailsWithoutServer(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "none")
	runHook(dialSocket, payload, "--socket", socket, "--gate").wantFailure(t, 2, "Conduit's gate gave no verdict:")
	// A hook that only reports must not block the agent.
	runHook(dialSocket, payload, "--socket", socket).wantFailure(t, 1, "conduit:")
}

func TestHookRefusesOnServerErrorAndEscapesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dial := serving(t, func(*rpc.Conn, context.Context, api.Hook) (api.HookReply, error) {
			return api.HookReply{}, errors.New("disk full\x1b[2J")
		})
		got := runHook(dial, payload, "--gate")
		got.wantFailure(t, 2, "no verdict: disk full")
		if strings.Contains(got.stderr, "\x1b") {
			t.Errorf("stderr has a control character: %q", got.stderr)
		}
	})
}

func TestHookGivesUpOnSilentServer(t *testing.T) {
	for name, c := range map[string]struct {
		args   []string
		status int
		after  time.Duration
	}{
		"a gate, before the agent's timeout": {[]string{"--gate"}, 2, AgentTimeout - time.Hour},
		"a report":                           {nil, 1, ReportTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dial := serving(t, func(_ *rpc.Conn, ctx context.Context, _ api.Hook) (api.HookReply, error) {
					<-ctx.Done()
					return api.HookReply{}, ctx.Err()
				})
				start := time.Now()
				runHook(dial, payload, c.args...).wantFailure(t, c.status, "deadline exceeded")
				if waited := time.Since(start); waited != c.after {
					t.Errorf("it waited %s, want %s", waited, c.after)
				}
			})
		})
	}
}

func TestHookRefusesUnreadablePayload(t *testing.T) {
	for name, stdin := range map[string]string{
		"empty":     "",
		"truncated": payload[:5],
		"oversize":  `"` + strings.Repeat("x", rpc.MaxMessage/2) + `"`,
	} {
		t.Run(name, func(t *testing.T) {
			runHook(noDial(t), stdin, "--gate").wantFailure(t, 2, "up to 32 MB of JSON")
		})
	}
}

func TestHookRefusesUnknownFlag(t *testing.T) {
	runHook(noDial(t), payload, "--novelty").wantFailure(t, 2, "-novelty")
}
