package remote

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"conduit/internal/rpc"
)

var viewer = rpc.Person{Name: "vic", Role: rpc.Viewer}

// greetAsViewer returns what the server is sent, given a client's line and the server's reply.
func greetAsViewer(t *testing.T, greeting, reply string) (rpc.Hello, error) {
	l := newLink(strings.NewReader(""), io.Discard, relayTimeout)
	defer l.Close()
	l.Reader = bufio.NewReader(strings.NewReader(greeting + "\n"))
	var server bytes.Buffer
	err := Relay{Here: rpc.Hello{Dir: "/home", Person: viewer}}.greet(l, &server, bufio.NewReader(strings.NewReader(reply+"\n")))
	var sent greetingMessage[rpc.Hello]
	if err := json.Unmarshal(server.Bytes(), &sent); err != nil {
		t.Fatal(err)
	}
	return sent.Body, err
}

func TestRelayGreetsAsItsOwnPerson(t *testing.T) {
	const claim = `{"name":"olga","role":"owner"}`
	for _, body := range []string{
		`null`, `{}`, `{"person":null}`, `{"person":` + claim + `}`, `{"PERSON":` + claim + `,"Dir":"/","ENV":["A=b"]}`,
		`{"perſon":` + claim + `}`, `{"person":{},"person":` + claim + `}`, `{},"BODY":{"person":` + claim + `}`,
	} {
		hello, err := greetAsViewer(t, `{"id":1,"name":"hello","body":`+body+`}`, `{"id":1,"body":{"person":{"name":"vic","role":"viewer"}}}`)
		if err != nil || hello.Person != viewer || hello.Dir != "/home" || hello.Env != nil || !hello.Relayed {
			t.Errorf("%s became %+v, %v", body, hello, err)
		}
	}
}

func TestRelayRefusesAServerThatIgnoresRoles(t *testing.T) {
	_, err := greetAsViewer(t, `{"id":1,"name":"hello","body":{}}`, `{"id":1,"body":{"pid":7}}`)
	if err == nil || !strings.Contains(err.Error(), "too old") {
		t.Errorf("got %v", err)
	}
}

func TestRelayedViewerReachesNoOtherMachine(t *testing.T) {
	t.Setenv(personVariable, "viewer:vic")
	machine := &Machine{}
	machine.Host.Via = "false"
	if _, err := machine.Dial(t.Context(), rpc.Hello{}, false); err == nil || !strings.Contains(err.Error(), "vic is a viewer") {
		t.Errorf("got %v", err)
	}
}
