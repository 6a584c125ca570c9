package server

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store"
)

// packFiles hold each connection's pack. A file has no name, so nothing is left of it when
// the link is cut or the server is killed.
type packFiles struct {
	dir   string
	mu    sync.Mutex
	files map[*caller]*os.File
}

func (p *packFiles) of(c *caller) (*os.File, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if file := p.files[c]; file != nil {
		return file, nil
	}
	file, err := store.UnnamedFile(p.dir, "pack-")
	if err != nil {
		return nil, err
	}
	if p.files == nil {
		p.files = map[*caller]*os.File{}
	}
	p.files[c] = file
	context.AfterFunc(c.connected, func() { p.drop(c) })
	return file, nil
}

// take makes the connection's pack, which may be nil, the caller's to close.
func (p *packFiles) take(c *caller) *os.File {
	p.mu.Lock()
	defer p.mu.Unlock()
	file := p.files[c]
	delete(p.files, c)
	return file
}

func (p *packFiles) drop(c *caller) {
	if file := p.take(c); file != nil {
		_ = file.Close()
	}
}

// use reads the pack that has been written, and then drops it.
func (p *packFiles) use(c *caller, read func(io.Reader) error) error {
	file := p.take(c)
	if file == nil {
		return errors.New("no pack has been sent")
	}
	defer file.Close()
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return read(file)
}

func (p *packFiles) write(_ context.Context, c *caller, part []byte) (none rpc.None, err error) {
	file, err := p.of(c)
	if err == nil {
		_, err = file.Write(part)
	}
	return none, err
}

func (p *packFiles) read(_ context.Context, c *caller, _ rpc.None) ([]byte, error) {
	file, err := p.of(c)
	if err != nil {
		return nil, err
	}
	part, err := io.ReadAll(io.LimitReader(file, api.PackPart))
	if len(part) == 0 {
		p.drop(c)
	}
	return part, err
}
