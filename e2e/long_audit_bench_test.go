package e2e

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

const millionDecisions = 1_000_000

// ageProject fills the project's chat and activity to their limit of eight files of 4 MB.
func ageProject(s *harness.Sandbox) {
	id := s.Agents()[0].ProjectID
	for name, data := range map[string]string{
		"chat.jsonl":     `{"time":"2025-01-02T03:04:05Z","from":"user","text":"Please run the tests again."}`,
		"activity.jsonl": `{"time":"2025-01-02T03:04:05Z","kind":"file","text":"changed internal/cart/total.go"}`,
	} {
		line := `{"version":1,"data":` + data + "}\n"
		full := strings.Repeat(line, 4<<20/len(line))
		path := s.Paths().In("projects", id, name)
		s.Write(path, full)
		for part := 1; part <= 7; part++ {
			s.Write(fmt.Sprint(path, ".", part), full)
		}
	}
}

// copyAgent stores more copies of the one agent, which has exited.
func copyAgent(s *harness.Sandbox, id string, copies int) {
	record := s.Read(s.Paths().In("agents", id+".json"))
	for n := range copies {
		name := fmt.Sprint("past", n)
		s.Write(s.Paths().In("agents", name+".json"), strings.NewReplacer(id, name, "alice", name).Replace(record))
	}
}

func megabytes(bytes int) float64 { return float64(bytes) / (1 << 20) }

// The time from no server to the answer of `conduit ls`, with a long audit log, full
// chat and activity, and exited agents. It should be under 1 s and 100 MB.
func BenchmarkStartWithAMillionDecisions(b *testing.B) {
	for _, exited := range []int{1, 1000} {
		b.Run(fmt.Sprint(exited, " exited agents"), func(b *testing.B) {
			s := harness.New(b)
			s.NeedsLinux()
			s.Exec("alice", "true")
			id := s.WaitState("alice", "exited").ID
			ageProject(s)
			s.Must("kill-server")
			copyAgent(s, id, exited-1)
			writeAudit(s, millionDecisions, "rm -rf build")
			peak := 0
			for b.Loop() {
				listed := strings.Count(s.Must("ls"), "exited")
				b.StopTimer()
				if listed != exited {
					b.Fatalf("%d agents are listed", listed)
				}
				server := s.Server()
				peak = max(peak, harness.Process(server.PID).PeakResident()+harness.Process(server.HolderPID).PeakResident())
				s.Must("kill-server")
				b.StartTimer()
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/start")
			b.ReportMetric(megabytes(peak), "MB-server+holder")
		})
	}
}

// `conduit audit` should need no more memory for a long log than for a short one.
func BenchmarkAuditOfAMillionDecisions(b *testing.B) {
	s := harness.New(b)
	s.NeedsLinux()
	writeAudit(s, millionDecisions, "rm -rf build")
	s.Must("ls")
	commandPeak := 0
	for b.Loop() {
		cmd := s.Command("conduit", "audit")
		out, err := cmd.StdoutPipe()
		s.Check(err)
		s.Check(cmd.Start())
		rows := 0
		for lines := bufio.NewScanner(out); lines.Scan(); rows++ {
			if rows%10_000 == 0 {
				commandPeak = max(commandPeak, harness.Process(cmd.Process.Pid).PeakResident())
			}
		}
		s.Check(cmd.Wait())
		if rows != 1+millionDecisions {
			b.Fatalf("%d rows were printed", rows)
		}
	}
	b.ReportMetric(megabytes(commandPeak), "MB-command")
	b.ReportMetric(megabytes(harness.Process(s.Server().PID).PeakResident()), "MB-server")
}
