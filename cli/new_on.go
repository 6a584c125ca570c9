package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/git"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/store"
	"conduit/store/config"
	"conduit/workspace/carry"
	"conduit/workspace/project"
)

// sending is the flags of `new --on`.
type sending struct {
	host             string
	files, variables []string
}

// workingOn returns an app whose calls go to a host. Its machine is to be closed.
func (a *app) workingOn(ctx context.Context, host config.Host) *app {
	far := *a
	far.project = ""
	far.machine = newMachine(ctx, a.paths, host)
	return &far
}

// projectToCarry returns the project that the command is about, and a directory in it: dir,
// or else the current one. It needs no server.
func (a *app) projectToCarry(dir string) (home api.Project, start string, err error) {
	start, err = filepath.Abs(dir)
	if err != nil {
		return home, "", err
	}
	projects, err := project.Load(a.paths, &broadcast.Signal{})
	if err != nil {
		return home, "", err
	}
	home, known := projects.At(start)
	if !known {
		root := project.Root(start)
		home = api.Project{ID: project.IDOf(root), Dir: root}
	}
	if a.project == "" || a.project == home.Name {
		return home, start, nil
	}
	home, err = projects.Find(a.project)
	if err == nil && dir != "" {
		err = fmt.Errorf("%s is not in the project %s", dir, a.project)
	}
	return home, project.MainCheckout(home.Dir), err
}

// startAgentsOn sends the project to a host, and starts the agents there.
func (a *app) startAgentsOn(ctx context.Context, g api.NewGroup, s sending) error {
	host, err := a.listedHost(s.host)
	if err != nil {
		return err
	}
	env, err := namedVariables(s.variables)
	if err != nil {
		return err
	}
	home, dir, err := a.projectToCarry(g.Dir)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) // so that the scratch folder goes
	defer stop()
	scratch, err := os.MkdirTemp("", "conduit-send-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	parcel, err := carry.Prepare(ctx, carry.Request{Dir: dir, Base: g.Base, Branch: g.Branch, Named: s.files, Scratch: scratch})
	if err != nil {
		return err
	}

	far := a.workingOn(ctx, host)
	defer far.machine.Close()
	client, err := far.connect(ctx, far.hello())
	if err != nil {
		return err
	}
	defer client.Close()
	if err := sendPack(ctx, client, parcel.Repo, parcel.Shipment.SentProject, parcel.Shipment.Commit); err != nil {
		return fmt.Errorf("the project was not sent to %s, and nothing has changed there: %w", host.Name, err)
	}
	there, err := api.ReceiveProject.Call(ctx, client, parcel.Shipment)
	if err != nil {
		return fmt.Errorf("%s: %w", host.Name, err)
	}
	warnOfLeft(parcel.Left)
	if err := a.passTrust(ctx, client, home, there); err != nil {
		warn(fmt.Sprintf("the project's settings are not in force on %s: %v", host.Name, err))
	}
	offerColors(ctx, client)
	g.Project = there.ID
	g.Dir = parcel.Inside
	started, err := api.StartSent.Call(ctx, client, api.SentStart{Group: g, Commit: parcel.Shipment.Commit, Sent: parcel.Sent, Env: env})
	if err != nil {
		return fmt.Errorf("%s: %w", host.Name, err)
	}
	all, _ := api.ListAgents.Call(ctx, client, rpc.None{}) // they have started, so their names are printed in any case
	for i, each := range started {
		name := each.Name
		if slices.ContainsFunc(all, func(other api.Agent) bool { return other.Name == each.Name && other.ID != each.ID }) {
			name = there.Name + "/" + name // another project there has that name too
		}
		started[i].Name = host.Name + ":" + textfmt.VisibleLine(name)
	}
	return a.printStarted(started...)
}

func namedVariables(names []string) (env api.Env, err error) {
	for _, name := range names {
		if strings.Contains(name, "=") {
			return nil, usageError{errors.New("--send-env takes a name alone, and sends the value that it has here")}
		}
		value, isSet := os.LookupEnv(name)
		if !isSet {
			return nil, fmt.Errorf("the variable %s is not set here, so it cannot be sent", name)
		}
		env = env.With(name, value)
	}
	return env, nil
}

func warnOfLeft(left []carry.Left) {
	for _, reason := range []carry.Reason{carry.MayBeKey, carry.TooLarge, carry.Repository} {
		var paths []string
		for _, file := range left {
			if file.Reason == reason {
				paths = append(paths, textfmt.VisibleLine(file.Path))
			}
		}
		advice := ""
		if reason == carry.MayBeKey {
			advice = "; --send-file sends one"
		}
		if len(paths) > 0 {
			warn(fmt.Sprintf("not sent (%s): %s%s", reason, textfmt.Some(paths, 20), advice))
		}
	}
}

// passTrust has the host trust those of the project's files that are trusted here, to the byte.
func (a *app) passTrust(ctx context.Context, client *rpc.Client, home, there api.Project) error {
	files, err := project.TrustIn(a.paths).Files(home)
	files = slices.DeleteFunc(files, func(f api.ProjectFile) bool { return !f.Trusted })
	if err != nil || len(files) == 0 {
		return err
	}
	site := api.Site{Project: there.ID}
	sent, err := api.ListProjectFiles.Call(ctx, client, site)
	if err != nil {
		return err
	}
	var trusted []api.ProjectFile
	var missing error
	for _, file := range files {
		if slices.ContainsFunc(sent, func(f api.ProjectFile) bool { return f.Name == file.Name && f.Hash == file.Hash }) {
			trusted = append(trusted, file)
		} else {
			missing = fmt.Errorf("%s was not sent as it is trusted here; if git ignores it, name it with --send-file", file.Name)
		}
	}
	_, err = api.TrustProject.Call(ctx, client, api.Trust{Site: site, Files: trusted})
	return errors.Join(missing, err)
}

// sendPack gives the connection a pack with what the host lacks of a commit.
func sendPack(ctx context.Context, client *rpc.Client, repo git.Repo, p api.SentProject, commit string) error {
	has, err := api.ListSent.Call(ctx, client, p)
	if err != nil {
		return err
	}
	pack, err := store.UnnamedFile("", "conduit-pack-")
	if err != nil {
		return err
	}
	defer pack.Close()
	if err := carry.Pack(ctx, repo, commit, has, pack); err != nil {
		return err
	}
	for sent := int64(0); ; sent += api.PackPart {
		part, err := io.ReadAll(io.NewSectionReader(pack, sent, api.PackPart))
		if err != nil || len(part) == 0 {
			return err
		}
		if _, err := api.WritePack.Call(ctx, client, part); err != nil {
			return err
		}
	}
}
