package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestCheckHosts(t *testing.T) {
	for want, hosts := range map[string][]Host{
		"<nil>":            {{Name: "box.lan", SSH: "me@box", Binary: "~/go/bin/conduit"}, {Name: "pod", Via: "kubectl exec -i pod --"}},
		`"": give it`:      {{SSH: "box"}},
		`"a:b": give it`:   {{Name: "a:b"}},
		`"a/b": give it`:   {{Name: "a/b"}},
		`"a b": give it`:   {{Name: "a b"}},
		`"-v": give it`:    {{Name: "-v"}},
		"listed twice":     {{Name: "box"}, {Name: "box"}},
		"both ssh and via": {{Name: "box", SSH: "box", Via: "env"}},
		"one destination":  {{Name: "box", SSH: "-oProxyCommand=x"}},
		"via is a command": {{Name: "box", Via: " "}},
		"shell syntax":     {{Name: "box", Binary: "x;y"}},
	} {
		if got := fmt.Sprint(CheckHosts(hosts)); !strings.Contains(got, want) {
			t.Errorf("%+v: %s, want %q", hosts, got, want)
		}
	}
}
