package adapter

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// codexHook is an entry of the app server's hooks/list.
type codexHook struct {
	Key, Command, CurrentHash, TrustStatus string
	Enabled                                bool
}

// listCodexHooks returns Conduit's own hooks, as Codex sees them with these flags
// and the person's.
func listCodexHooks(l *Launch, flags []string) ([]codexHook, error) {
	args := append([]string{"app-server"}, flags...)
	for i, arg := range l.Args {
		name, _, joined := strings.Cut(arg, "=")
		if slices.Contains([]string{"-c", "--config", "--enable", "--disable"}, name) {
			args = append(args, arg)
			if !joined && i+1 < len(l.Args) {
				args = append(args, l.Args[i+1])
			}
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	server := exec.CommandContext(ctx, l.Path, args...)
	server.Dir = l.Dir
	server.Env = l.Env
	server.WaitDelay = time.Second
	requests, err := server.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := server.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = replies.Close() })()
	defer func() {
		_ = requests.Close() // on which it exits
		_ = server.Wait()
	}()

	const listing = 2
	fmt.Fprintf(requests, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"conduit","version":"1"}}}
{"method":"initialized"}
{"id":%d,"method":"hooks/list","params":{"cwds":[%s]}}
`, listing, encode(l.Dir))
	for decoder := json.NewDecoder(replies); ; {
		var reply struct {
			ID     int
			Result struct{ Data []struct{ Hooks []codexHook } }
		}
		if err := decoder.Decode(&reply); err != nil {
			return nil, fmt.Errorf("its app server gave no list of hooks: %w", err)
		}
		if reply.ID == listing {
			var hooks []codexHook
			for _, place := range reply.Result.Data {
				hooks = append(hooks, place.Hooks...)
			}
			return slices.DeleteFunc(hooks, func(hook codexHook) bool {
				return !slices.Contains([]string{l.gateCommand(), l.reportCommand(), l.resultCommand()}, hook.Command)
			}), nil
		}
	}
}
