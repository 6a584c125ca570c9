package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

// writeAudit fills the audit log with decisions numbered from 1, each about text.
func writeAudit(s *harness.Sandbox, entries int, text string) {
	s.Check(s.Paths().Create())
	file, err := os.Create(s.Paths().In("audit.jsonl"))
	s.Check(err)
	out := bufio.NewWriter(file)
	for id := 1; id <= entries; id++ {
		fmt.Fprintf(out, `{"version":1,"data":{"time":"2025-01-02T03:04:05Z","id":"%d","agent":"old","project":"shop","source":"hook",`+
			`"rule":"filesystem.rm","text":%q,"dir":"/srv/shop","outcome":"approved","by":"test","from":"cli"}}`+"\n", id, text)
	}
	s.Check(out.Flush())
	s.Check(file.Close())
}

// bytesReadByServer fails the test where the system does not count them.
func bytesReadByServer(t *testing.T, s *harness.Sandbox) int {
	t.Helper()
	n := harness.Process(s.Server().PID).BytesRead()
	if n == 0 {
		t.Fatal("/proc does not say how much the server has read")
	}
	return n
}

func TestAuditIsNotReadToDecideAGate(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	writeAudit(s, 50_000, "rm -rf build") // 12 MB
	s.Write(artifact, "compiled")
	alice := s.Hooked("alice")
	verdict := alice.Ask("rm -rf build")
	gate := s.WaitGate()

	before := bytesReadByServer(t, s)
	s.Must("reject", gate.ID)
	verdict()
	s.Refuses("already rejected", "approve", gate.ID)
	s.Refuses("no open gate", "approve", "999999")
	if read := bytesReadByServer(t, s) - before; read > 1<<20 {
		t.Errorf("the server read %d bytes to decide a gate", read)
	}
}

func TestAuditIsNotReadWholeAtStartUp(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	writeAudit(s, 50_000, "rm -rf build")
	s.Must("ls")
	if read := bytesReadByServer(t, s); read > 2<<20 {
		t.Errorf("the server read %d bytes to start", read)
	}
	s.Write(artifact, "compiled")
	s.Hooked("alice").Ask("rm -rf build")
	if id := s.WaitGate().ID; id != "50001" {
		t.Errorf("the next gate is %s", id)
	}
}

func TestAuditStreamsLongLog(t *testing.T) {
	s := harness.New(t)
	const entries = 4500 // 70 MB, which is more than one message may hold
	text := "echo " + strings.Repeat("x", 16_000)
	writeAudit(s, entries, text)

	listed := harness.JSON[[]struct{ ID, Text string }](s, "audit")
	if len(listed) != entries {
		t.Fatalf("%d entries are listed", len(listed))
	}
	for i, entry := range listed {
		if entry.ID != strconv.Itoa(i+1) || entry.Text != text {
			t.Fatalf("entry %d has the ID %s and %d bytes of text", i+1, entry.ID, len(entry.Text))
		}
	}
}

func TestAuditTableHasOneHeading(t *testing.T) {
	s := harness.New(t)
	if out := s.Must("audit") + s.Must("audit", "--json"); out != "No decisions yet.[]" {
		t.Errorf("an empty log is listed as %q", out)
	}
	writeAudit(s, 10_000, "rm -rf build")
	table := s.Must("audit")
	if strings.Count(table, "OUTCOME") != 1 || strings.Count(table, "rm -rf build") != 10_000 {
		t.Errorf("the table has %d headings and %d rows", strings.Count(table, "OUTCOME"), strings.Count(table, "rm -rf build"))
	}
}

func TestGatesJSONHasEveryDocumentedKey(t *testing.T) {
	s := harness.New(t)
	asking(s, "alice", "Overwrite the config? [y/N] ") // a question never gets a preview
	gate := harness.JSON[[]map[string]json.RawMessage](s, "gates")[0]
	for key := range strings.FieldsSeq("id agent project source rule reason text dir task preview undo opened") {
		if gate[key] == nil {
			t.Errorf("there is no key %q", key)
		}
	}
}
