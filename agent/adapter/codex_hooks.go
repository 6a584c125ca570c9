package adapter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"conduit/internal/textfmt"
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
	var complaints strings.Builder
	server.Stderr = &complaints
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
	stop := sync.OnceFunc(func() {
		_ = requests.Close() // on which it exits
		_ = server.Wait()
	})
	defer stop()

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
			stop()
			return nil, errors.New(cmp.Or(firstError(complaints.String()), "its app server gave no list of hooks"))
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

// firstError returns the line of Codex's standard error that says why it has exited.
func firstError(output string) string {
	for line := range strings.Lines(output) {
		if strings.HasPrefix(strings.ToLower(line), "error") {
			return textfmt.Shorten(strings.TrimSpace(line), 200)
		}
	}
	return ""
}
