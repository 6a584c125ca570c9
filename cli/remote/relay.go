package remote

import (
	"bufio"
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
	// Here is the relay's own greeting, for its directory, environment and person.
	Here rpc.Hello
	// Permit refuses a command line that the person may not run.
	Permit func(args []string) error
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
		return r.execute(l, *asked.Command)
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
		replies := bufio.NewReader(server)
		if err := r.greet(l, server, replies); err != nil {
			return
		}
		go func() {
			defer l.Close()
			_, _ = io.Copy(l, replies)
		}()
		_, _ = io.Copy(server, l.Reader)
	}()
	<-l.closed
	return nil
}

// greetingMessage is the first RPC message, or the reply to it.
type greetingMessage[T any] struct {
	ID    uint64 `json:"id"`
	Name  string `json:"name,omitempty"`
	Body  T      `json:"body"`
	Error string `json:"error,omitempty"`
}

// greet passes on the client's greeting, with this machine's directory, environment and
// person. It is decoded and written afresh, so that no other spelling of a key gets through.
// Nothing more reaches the server until that has taken the person's role.
func (r Relay) greet(l *link, server io.Writer, replies *bufio.Reader) error {
	greeting, err := receive[greetingMessage[rpc.Hello]](l)
	if err != nil {
		return err
	}
	greeting.Body.Dir = r.Here.Dir
	greeting.Body.Env = r.Here.Env
	greeting.Body.Person = r.Here.Person
	greeting.Body.Relayed = true
	if err := json.NewEncoder(server).Encode(greeting); err != nil {
		return err
	}
	line, err := replies.ReadBytes('\n')
	if err != nil {
		return err
	}
	var reply greetingMessage[rpc.Welcome]
	if err := json.Unmarshal(line, &reply); err != nil {
		return err
	}
	refusal := r.Here.Person.CheckWelcome(reply.Body)
	if reply.Error != "" {
		refusal = errors.New(reply.Error)
	}
	if refusal != nil {
		return errors.Join(refusal, send(l, greetingMessage[rpc.None]{ID: greeting.ID, Error: refusal.Error()}))
	}
	_, err = l.Write(line)
	return err
}
