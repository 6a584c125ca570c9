package rpc

import (
	"bytes"
	"encoding/json"
)

// LineEvent is an Event that is sent too often to pay for JSON. Its message is lineMark,
// its name, a space and the text, which must hold no line break.
type LineEvent string

const lineMark = '!'

// Send writes the event to a client. It blocks while the client does not read.
func (e LineEvent) Send(conn *Conn, text []byte) error {
	conn.sending.Lock()
	defer conn.sending.Unlock()
	conn.line = append(conn.line[:0], lineMark)
	conn.line = append(append(conn.line, e...), ' ')
	conn.line = append(append(conn.line, text...), '\n')
	_, err := conn.stream.Write(conn.line)
	return err
}

// Listen is Event.Listen. The text is fn's own.
func (e LineEvent) Listen(c *Client, fn func(text string)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listeners[string(e)] = func(body json.RawMessage) { fn(string(body)) }
}

// parseLineEvent returns a message whose body is good until the next is received.
func parseLineEvent(line []byte) (m rawMessage, ok bool) {
	if len(line) == 0 || line[0] != lineMark {
		return m, false
	}
	name, text, _ := bytes.Cut(line[1:], []byte{' '})
	return rawMessage{Name: string(name), Body: text}, true
}
