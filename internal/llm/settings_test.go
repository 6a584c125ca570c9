package llm_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/internal/llm/llmtest"
	"conduit/store/config"
)

func change(client *llm.Client, edit func([]api.ProviderEdit) []api.ProviderEdit) error {
	settings, err := client.Settings()
	if err != nil {
		return err
	}
	var list []api.ProviderEdit
	for i, view := range settings.Providers {
		list = append(list, api.ProviderEdit{Provider: view.Provider, Was: i + 1})
	}
	return client.Save(api.ProviderChange{Revision: settings.Revision, Providers: edit(list)})
}

func TestSaveKeepsTheRestOfTheFile(t *testing.T) {
	const (
		top    = "# mine\nguidance = '''\n[[providers]]\n'''\n\n"
		first  = "# at work\n[[providers]] # first\nkind   = \"bedrock\"\n  # why\n  region = \"eu-west-1\" # near\n"
		middle = "\n# looks\n[ui]\nmouse = false\n\n"
		second = "[[providers]]\nkind = \"openai\"\nmodels = [\n  \"a\", # best\n]\n"
		end    = "# the end\n"
	)
	type list = []api.ProviderEdit
	for want, edit := range map[string]func(list) list{
		top + first + middle + second + end:         func(l list) list { return l },
		top + second + middle + first + end:         func(l list) list { return list{l[1], l[0]} },
		top + "# at work\n" + second + middle + end: func(l list) list { return l[1:] },
		top + first + middle + second + "\n[[providers]]\nkind = 'claude-cli'\n" + end: func(l list) list {
			return append(l, api.ProviderEdit{Provider: api.Provider{Kind: config.ClaudeCLI}})
		},
		top + strings.Replace(first, `"eu-west-1"`, `'us-west-2'`, 1) + "profile = 'p'\n" + middle + second + end: func(l list) list {
			l[0].Region = "us-west-2"
			l[0].Profile = "p"
			return l
		},
		top + strings.Replace(first, `region = "eu-west-1" `, "", 1) + middle + second + end: func(l list) list {
			l[0].Region = ""
			return l
		},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			paths := home(t, strings.ReplaceAll(top+first+middle+second+end, "\n", newline))
			err := change(llm.New(config.NewLoader(paths), nil, nil), edit)
			if got, _ := os.ReadFile(paths.ConfigFile()); err != nil || string(got) != strings.ReplaceAll(want, "\n", newline) {
				t.Errorf("%v: got\n%s\nwant\n%s", err, got, want)
			}
		}
	}
}

func TestSaveThatFailsChangesNothing(t *testing.T) {
	for cause, c := range map[string]struct {
		config string
		add    api.Provider
	}{
		"by hand":            {"providers = [{kind = 'openai'}]\n", api.Provider{Kind: config.Bedrock}},
		"not the key itself": {"", api.Provider{Kind: config.OpenAI, APIKeyEnv: "sk-dummy"}},
		"is an address":      {"", api.Provider{Kind: config.OpenAI, BaseURL: "localhost:11434"}},
		"line 1":             {"nonsense\n", api.Provider{Kind: config.OpenAI}},
	} {
		paths := home(t, c.config)
		err := change(llm.New(config.NewLoader(paths), nil, nil), func(l []api.ProviderEdit) []api.ProviderEdit { return append(l, api.ProviderEdit{Provider: c.add}) })
		if got, _ := os.ReadFile(paths.ConfigFile()); err == nil || !strings.Contains(err.Error(), cause) || string(got) != c.config {
			t.Errorf("%s: got %v, and the file %q", cause, err, got)
		}
	}
	if err := llm.New(config.NewLoader(home(t, "")), nil, nil).Save(api.ProviderChange{Revision: "old"}); err == nil {
		t.Error("a stale change was taken")
	}
}

func TestStoredKeyStaysWithItsAddress(t *testing.T) {
	const key = "dummy-stored-key"
	own, other := llmtest.New(t), llmtest.New(t)
	paths := home(t, own.Config(config.OpenAI))
	client := llm.New(config.NewLoader(paths), nil, nil)
	for _, edit := range []func(*api.ProviderEdit){
		func(e *api.ProviderEdit) { e.Key = key },
		func(e *api.ProviderEdit) { e.Models = []string{"another"} },
		func(e *api.ProviderEdit) { e.BaseURL = other.URL },
	} {
		if err := change(client, func(l []api.ProviderEdit) []api.ProviderEdit { edit(&l[0]); return l }); err != nil {
			t.Fatal(err)
		}
		tests, _ := client.Test(t.Context())
		settings, _ := client.Settings()
		if config, _ := os.ReadFile(paths.ConfigFile()); strings.Contains(fmt.Sprint(tests, settings, string(config)), key) {
			t.Errorf("the key shows in %+v, %+v or %s", tests, settings, config)
		}
	}
	var sent []string
	for _, request := range append(own.Requests(), other.Requests()...) {
		sent = append(sent, request.Header.Get("Authorization"))
	}
	if !slices.Equal(sent, []string{"Bearer " + key, "Bearer " + key, ""}) {
		t.Errorf("sent %q", sent)
	}
}
