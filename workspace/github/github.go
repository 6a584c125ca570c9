// Package github opens and follows pull requests, through the person's own gh.
package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/git"
)

// timeout bounds one run of gh.
const timeout = time.Minute

var errNoLogin = errors.New("gh is not logged in to GitHub; run `gh auth login`, and try again")

// Client runs gh in a checkout.
type Client struct {
	Dir string
	Env api.Env
}

func (c Client) run(ctx context.Context, args ...string) (string, error) {
	const needsLogin = 4 // see `gh help exit-codes`
	program := c.Env.Program("gh")
	if program == "" {
		return "", errors.New("a pull request needs GitHub's gh, which is not on the PATH; install it from https://cli.github.com, and run `gh auth login`")
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := git.Detached(ctx, program, args...)
	cmd.Dir = c.Dir
	cmd.Env = append(api.Env(git.Environ(c.Env)).Without("GH_FORCE_TTY=", "CLICOLOR_FORCE="), "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return stdout.String(), nil
	case exited && exit.ExitCode() == needsLogin, strings.Contains(stderr.String(), "not logged in"):
		return "", errNoLogin
	}
	return "", &failure{fmt.Sprintf("gh %s %s: %s", args[0], args[1], cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))}
}

// failure is a run of gh that failed, in its own words.
type failure struct{ text string }

func (f *failure) Error() string { return f.text }

// CheckReady fails if there is no gh, or no login at all.
func (c Client) CheckReady(ctx context.Context) error {
	_, err := c.run(ctx, "auth", "status")
	if _, isOther := errors.AsType[*failure](err); isOther {
		return nil // it also fails for an account that is not used here
	}
	return err
}

// Draft is a pull request to be opened. With no Head, gh finds where the checkout's branch
// was pushed, and with no Base it takes the default branch.
type Draft struct {
	Head, Base string
	// Description is the title, and after that line the body.
	Description string
	// NotReady opens it as a draft.
	NotReady bool
}

// Open opens a pull request, or returns the one that is open for the branch.
func (c Client) Open(ctx context.Context, d Draft) (api.PullRequest, error) {
	title, body, _ := strings.Cut(d.Description, "\n")
	args := []string{"pr", "create", "--title", title, "--body", strings.TrimSpace(body)}
	if d.Head != "" {
		args = append(args, "--head", d.Head)
	}
	if d.Base != "" {
		args = append(args, "--base", d.Base)
	}
	if d.NotReady {
		args = append(args, "--draft")
	}
	out, err := c.run(ctx, args...)
	if err != nil && !strings.Contains(err.Error(), "already exists") {
		return api.PullRequest{}, err
	} else if err != nil {
		out = err.Error()
	}
	words := strings.Fields(out) // either way the address comes last
	if len(words) == 0 || !strings.HasPrefix(words[len(words)-1], "http") {
		return api.PullRequest{}, fmt.Errorf("gh gave no address for the pull request, but %q", out)
	}
	url := words[len(words)-1]
	pull, _, err := c.View(ctx, url)
	if err != nil {
		pull = api.PullRequest{URL: url, State: api.PullOpen} // the rest is asked for again later
		_, _ = fmt.Sscan(url[strings.LastIndexByte(url, '/')+1:], &pull.Number)
	}
	return pull, nil
}

// View returns a pull request as it is now, and its last commit.
func (c Client) View(ctx context.Context, url string) (_ api.PullRequest, head string, _ error) {
	out, err := c.run(ctx, "pr", "view", url, "--json", "number,url,state,headRefOid,statusCheckRollup")
	if err != nil {
		return api.PullRequest{}, "", err
	}
	var viewed struct {
		Number            int
		State, HeadRefOid string
		StatusCheckRollup []status
	}
	if err := json.Unmarshal([]byte(out), &viewed); err != nil {
		return api.PullRequest{}, "", fmt.Errorf("read what gh says of %s: %w", url, err)
	}
	state := api.PullState(strings.ToLower(viewed.State))
	return api.PullRequest{Number: viewed.Number, URL: url, State: state, CI: sumUp(viewed.StatusCheckRollup)}, viewed.HeadRefOid, nil
}

// status is a CheckRun, which has a Name and once it has ended a Conclusion, or else a
// StatusContext, which has a Context and a State.
type status struct {
	Name, WorkflowName, Conclusion string
	Context, State                 string
	StartedAt                      string
}

// sumUp counts only the latest run of each check, as `gh pr checks` does.
func sumUp(statuses []status) (sum api.CheckState) {
	latest := map[status]status{}
	for _, s := range statuses {
		name := status{Name: s.Name, WorkflowName: s.WorkflowName, Context: s.Context}
		if s.StartedAt >= latest[name].StartedAt {
			latest[name] = s
		}
	}
	for _, s := range latest {
		switch cmp.Or(s.Conclusion, s.State) {
		case "SUCCESS", "NEUTRAL", "SKIPPED":
			sum = cmp.Or(sum, api.CheckPassed)
		case "", "PENDING", "EXPECTED", "STALE":
			sum = api.CheckRunning
		default:
			return api.CheckFailed
		}
	}
	return sum
}
