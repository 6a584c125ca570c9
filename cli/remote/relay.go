package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"conduit/internal/rpc"
)

// Relay is this machine's end of a link.
type Relay struct {
	Version string
	// Dial reaches the server, starting it if it may.
	Dial func(ctx context.Context, start bool) (io.ReadWriteCloser, error)
	// Here is the relay's own greeting, for its directory and environment.
	Here rpc.Hello
}

// Serve returns when the client has gone or fallen silent, or its work is done.
func (r Relay) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	// The client ignores SIGINT for its transport. Catching it keeps what is started
	// here from inheriting that, and catching SIGPIPE lets a command be hung up on.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGTERM)
	defer stop()

	text, err := json.Marshal(announcement{rpc.Protocol, r.Version})
	if err != nil {
		return err
	}
	// A login script may have left a line unfinished.
	if _, err := fmt.Fprintf(out, "\n%s%s\n", marker, text); err != nil {
		return err
	}
	l := newLink(in, out, relayTimeout)
	defer l.Close()
	defer context.AfterFunc(ctx, l.close)()

	// Standard input cannot be interrupted, so whatever reads it is left behind.
	var asked request
	read := make(chan error, 1)
	go func() {
		var err error
		asked, err = receive[request](l)
		read <- err
	}()
	select {
	case <-l.closed:
		err = errors.New("none came")
	case err = <-read:
	}
	switch {
	case err != nil:
		return fmt.Errorf("the relay is for `conduit --host` and `--via` to run, and got no request from one: %w", err)
	case asked.Command != nil:
		return execute(l, *asked.Command)
	}
	return r.join(ctx, l, asked.Start)
}

// join carries RPC messages both ways. Only the greeting is changed.
func (r Relay) join(ctx context.Context, l *link, start bool) error {
	server, err := r.Dial(ctx, start)
	if err != nil {
		absent := !start && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED))
		return send(l, answer{Error: err.Error(), NoServer: absent})
	}
	defer server.Close()
	if err := send(l, answer{}); err != nil {
		return err
	}
	// Either side's leaving is the ordinary end, and no error.
	go func() {
		defer l.Close()
		if r.passGreeting(l, server) == nil {
			_, _ = io.Copy(server, l.Reader)
		}
	}()
	go func() {
		defer l.Close()
		_, _ = io.Copy(l, server)
	}()
	<-l.closed
	return nil
}

// passGreeting puts this machine's directory and environment in the client's greeting. It
// keeps unknown fields, for a newer client and server.
func (r Relay) passGreeting(l *link, server io.Writer) error {
	greeting, err := receive[struct {
		ID   uint64                     `json:"id"`
		Name string                     `json:"name"`
		Body map[string]json.RawMessage `json:"body"`
	}](l)
	if err != nil {
		return err
	}
	if hello := greeting.Body; hello != nil {
		hello["dir"], _ = json.Marshal(r.Here.Dir) // strings always encode
		hello["env"], _ = json.Marshal(r.Here.Env)
		hello["relayed"] = json.RawMessage("true")
	}
	return json.NewEncoder(server).Encode(greeting)
}
