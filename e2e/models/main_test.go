//go:build models && linux

// Package models holds the tests that run Conduit against real model servers. Run them with
// `make test-models`, which installs and confines the servers.
//
// The language model is too small to be right, so the tests compare what its server sent with
// what Conduit made of that.
package models

import (
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"conduit/e2e/harness"
)

// The ports are free, since the tests have a network of their own.
const (
	llamaPort   = "8081"
	whisperPort = "8082"
)

func TestMain(m *testing.M) {
	if !confined() {
		log.Fatal("these tests run only without a network and without root: use `make test-models`")
	}
	llama := serve("llama/bin/llama-server", "--port", llamaPort, "-m", cached("chat.gguf"), "--chat-template-file", "tools.jinja",
		"-c", "8192", "-np", "1", "--temp", "0")
	defer stop(llama)
	// A short audio context, of about five seconds, saves most of the work.
	whisper := serve("whisper/bin/whisper-server", "--port", whisperPort, "-m", cached("speech.bin"), "-ac", "256", "-nf",
		"--request-path", "/v1", "--inference-path", "/audio/transcriptions")
	defer stop(whisper)
	harness.Main(m)
}

func confined() bool {
	interfaces, _ := net.Interfaces()
	for _, iface := range interfaces {
		if iface.Flags&net.FlagUp != 0 && iface.Flags&net.FlagLoopback == 0 {
			return false
		}
	}
	return os.Geteuid() != 0 && os.Getenv("CONDUIT_MODELS") != ""
}

func cached(path string) string { return filepath.Join(os.Getenv("CONDUIT_MODELS"), path) }

func serve(program string, args ...string) *exec.Cmd {
	cmd := exec.Command("nice", append([]string{cached(program), "-t", "1", "--host", "127.0.0.1"}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		log.Fatal(err)
	}
	return cmd
}

func stop(server *exec.Cmd) {
	_ = server.Process.Kill()
	_ = server.Wait()
}

func waitHealthy(s *harness.Sandbox, url string) {
	s.Until(url+" says that its model is loaded", func() bool {
		response, err := http.Get(url)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
}
