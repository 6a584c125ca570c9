package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"conduit/internal/api"
	"conduit/internal/bounded"
	"conduit/internal/llm"
)

const (
	maxOutput = 16 << 20
	// maxStderr is how much of the end of a failed program's standard error is quoted.
	maxStderr = 600
)

// command is the person's own program. It has no time limit.
type command struct {
	line string
	env  api.Env
}

func (command) String() string     { return "CONDUCTOR_DECOMPOSE_COMMAND" }
func (c command) Identity() string { return c.line }

func (c command) Reply(ctx context.Context, q Question) (string, error) {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", c.line)
	cmd.Env = c.env.With("CONDUCTOR_DECOMPOSE_ROLE", string(q.Role)).With("CONDUCTOR_DECOMPOSE_ATTEMPT", strconv.Itoa(q.Attempt))
	return run(cmd, q.Prompt)
}

// claude is `claude -p` with none of its tools, hooks or servers.
type claude struct {
	program string
	env     api.Env
}

func (claude) String() string   { return "claude -p, without tools" }
func (claude) Identity() string { return "claude" }

func (c claude) Reply(ctx context.Context, q Question) (string, error) {
	cmd := exec.CommandContext(ctx, c.program, "-p", "--safe-mode", "--tools", "", "--no-session-persistence",
		"--output-format", "json", "--system-prompt", system+` The prompt writes each at sign as \u0040, as JSON may.`)
	// Claude reads the file that an @path in its prompt names, tools or no tools.
	output, runErr := runAgent(cmd, c.env, strings.ReplaceAll(q.Prompt, "@", `\u0040`))
	var reply struct {
		Result  string
		IsError bool   `json:"is_error"`
		Stop    string `json:"stop_reason"`
	}
	err := json.Unmarshal([]byte(output), &reply)
	switch {
	case reply.IsError:
		return "", fmt.Errorf("%s; run `claude` to check its login", reply.Result)
	case runErr != nil:
		return "", runErr
	}
	return reply.Result, cmp.Or(err, llm.CheckStop(reply.Stop))
}

// codex is `codex exec`. Not all of its tools can be switched off, so it is also
// kept read-only.
type codex struct {
	program string
	env     api.Env
}

func (codex) String() string   { return "codex exec, read-only and without a shell" }
func (codex) Identity() string { return "codex" }

func (c codex) Reply(ctx context.Context, q Question) (string, error) {
	cmd := exec.CommandContext(ctx, c.program, "exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only",
		"--disable", "shell_tool", "-c", `web_search="disabled"`, "-")
	return runAgent(cmd, c.env, system+"\n\n"+q.Prompt)
}

// runAgent runs an agent CLI in an empty folder, where no project's instructions can sway it.
func runAgent(cmd *exec.Cmd, env api.Env, prompt string) (string, error) {
	dir, err := os.MkdirTemp("", "conduit-model-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	cmd.Dir = dir
	cmd.Env = env.Without("CLAUDECODE=", "CONDUIT_")
	return run(cmd, prompt)
}

// run returns what a program prints. Cancelling ends its whole process group.
func run(cmd *exec.Cmd, prompt string) (string, error) {
	stdout := bounded.New(maxOutput, bounded.Fail)
	stderr := bounded.New(maxStderr, bounded.KeepEnd)
	cmd.Stdin = strings.NewReader(prompt)
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 2 * time.Second
	err := cmd.Run()
	lastOutput := strings.Join(strings.Fields(stderr.String()), " ")
	switch {
	case stdout.Overflowed():
		err = errTooLong
	case errors.Is(err, exec.ErrWaitDelay): // it succeeded, and left a child that holds the pipe
		err = nil
	case err != nil && lastOutput != "":
		err = fmt.Errorf("%w: %q", err, lastOutput)
	}
	return stdout.String(), err
}

var errTooLong = fmt.Errorf("it printed more than %d MiB", maxOutput>>20)
