package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"conduit/internal/textfmt"
)

// HomeBinary is where Install puts Conduit, and where it is looked for after the PATH.
const HomeBinary = "~/.local/bin/conduit"

const (
	// installMarker comes before each answer of the scripts.
	installMarker = "conduit-install:"
	// stallTimeout is how long a copy may make no progress.
	stallTimeout = 30 * time.Second
	// finishTimeout is for what is still in the transport's buffers, and for the checks.
	finishTimeout = 5 * time.Minute
	copyChunk     = 32 << 10
)

// probeScript prints the system, the architecture, and a third word if HomeBinary exists.
const probeScript = `printf '\n` + installMarker + `%s %s\n' "$(uname -sm)" "$([ -e "$HOME/.local/bin/conduit" ] && echo taken)"` + "\n"

//go:embed install.sh
var installScript string

// Platform is a system and an architecture, as Go names them.
type Platform struct{ OS, Arch string }

func (p Platform) String() string { return p.OS + "/" + p.Arch }

// parsePlatform reads the words of `uname -sm`.
func parsePlatform(system, machine string) (Platform, error) {
	p := Platform{
		OS:   map[string]string{"Linux": "linux", "Darwin": "darwin"}[system],
		Arch: map[string]string{"x86_64": "amd64", "amd64": "amd64", "aarch64": "arm64", "arm64": "arm64"}[machine],
	}
	if p.OS == "" || p.Arch == "" {
		return p, fmt.Errorf("it is %s on %s, and Conduit runs on Linux and macOS, on x86-64 and arm64", textfmt.VisibleLine(system), textfmt.VisibleLine(machine))
	}
	return p, nil
}

// InstalledVersion returns the version of the machine's Conduit. It fails if that speaks
// another protocol, and with ErrNotInstalled if there is none.
func (m *Machine) InstalledVersion(ctx context.Context) (string, error) {
	ctx, stop := untilSignal(ctx)
	defer stop()
	c, relay, err := m.startRelay(ctx, m.Warn != nil)
	if err != nil {
		return "", err
	}
	c.end()
	_, err = m.compare(relay)
	return textfmt.VisibleLine(relay.Version), err
}

// Install copies the binary for the machine's platform to HomeBinary, whole or not at all.
// Unless replace is set, it refuses to overwrite a file there.
func (m *Machine) Install(ctx context.Context, replace bool, binaryFor func(Platform) ([]byte, error)) error {
	ctx, stop := untilSignal(ctx)
	defer stop()
	var facts []string
	c, err := m.start(ctx, shell(probeScript, func(line []byte) bool {
		text, found := bytes.CutPrefix(line, []byte(installMarker))
		facts = strings.Fields(string(text))
		return found
	}), m.Warn != nil)
	if err != nil {
		return err
	}
	defer c.end()
	defer context.AfterFunc(ctx, c.end)()

	binary, err := chooseBinary(facts, replace, binaryFor)
	if err == nil {
		err = c.copyBinary(binary)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("interrupted while installing Conduit on %s", m.Host.Name)
	}
	return fmt.Errorf("cannot install Conduit on %s: %w", m.Host.Name, err)
}

// chooseBinary takes the words that probeScript printed.
func chooseBinary(facts []string, replace bool, binaryFor func(Platform) ([]byte, error)) ([]byte, error) {
	switch {
	case len(facts) < 2:
		return nil, errors.New("`uname -sm` does not work there")
	case len(facts) > 2 && !replace:
		return nil, errors.New(HomeBinary + " exists there, but does not answer as Conduit; --upgrade replaces it")
	}
	platform, err := parsePlatform(facts[0], facts[1])
	if err != nil {
		return nil, err
	}
	return binaryFor(platform)
}

// copyBinary has the transport's shell run installScript, and sends it the binary.
func (c *transport) copyBinary(binary []byte) error {
	says := func(word string) func([]byte) bool {
		return func(line []byte) bool { return string(line) == installMarker+word+"\n" }
	}
	// The braces have the shell read the whole script before it runs any of it.
	err := c.write(fmt.Appendf(nil, "{\nmarker=%s size=%d sum=%x\n%s}\n", installMarker, len(binary), sha256.Sum256(binary), installScript))
	if err == nil {
		err = c.awaitLine(says("ready"), stallTimeout)
	}
	if err == nil {
		err = c.write(binary)
	}
	if err == nil {
		err = c.awaitLine(says("done"), finishTimeout)
	}
	if err == nil {
		return nil
	}
	c.end()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return errors.New("the copy stalled")
	}
	return errors.New(cmp.Or(lastLine(c.stderrTail.String()), "the link was lost"))
}

// write fails if the other end stops reading for stallTimeout.
func (c *transport) write(data []byte) error {
	for chunk := range slices.Chunk(data, copyChunk) {
		if err := c.stdin.SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
			return err
		}
		if _, err := c.stdin.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}
