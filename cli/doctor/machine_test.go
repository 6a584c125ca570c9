package doctor

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestLogout(t *testing.T) {
	const (
		conf, dropIn, linger = "etc/systemd/logind.conf", "etc/systemd/logind.conf.d/a.conf", "var/lib/systemd/linger/ann"
		session, manager     = "session-3.scope", "user@1000.service/app.slice/run-1.scope"
	)
	for _, c := range []struct {
		cgroup string
		files  map[string]string
		next   string
	}{
		{session, map[string]string{conf: "#KillUserProcesses=no\n"}, ""},
		{session, map[string]string{conf: "#KillUserProcesses=yes\n"}, "systemd-run"},
		{session, map[string]string{conf: "KillUserProcesses=yes\n", linger: ""}, "systemd-run"},
		{session, map[string]string{conf: "KillUserProcesses=yes\n", dropIn: "KillUserProcesses = no\n"}, ""},
		{session, map[string]string{conf: "KillUserProcesses=yes\nKillExcludeUsers=root ann\n"}, ""},
		{manager, nil, "enable-linger ann"},
		{manager, map[string]string{conf: "KillUserProcesses=yes\n", linger: ""}, ""},
	} {
		root := fstest.MapFS{"run/systemd/system": {}, "proc/7/cgroup": {Data: []byte("0::/user.slice/user-1000.slice/" + c.cgroup)}}
		for name, text := range c.files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		got := Environment{Root: root, User: "ann"}.atLogout(7)[0]
		if (got.Status == OK) != (c.next == "") || !strings.Contains(got.Next, c.next) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
