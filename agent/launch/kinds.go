package launch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"conduit/agent/adapter"
	"conduit/internal/api"
	"conduit/store/config"
)

// registry is the built-in kinds, as changed and added to by the settings.
func (l *Launcher) registry() ([]adapter.Kind, error) {
	settings, err := l.Settings.Load()
	kinds := adapter.Builtin()
	named := func(name string) int {
		return slices.IndexFunc(kinds, func(k adapter.Kind) bool { return k.Name == name })
	}
	for _, entry := range settings.Agents {
		own := named(entry.Name)
		like := named(entry.Like)
		switch {
		case entry.Name == "", own < 0 && like < 0 && entry.Binary == "", entry.Like != "" && like < 0:
			return adapter.Builtin(), fmt.Errorf("%s: the [[agent]] %q needs a name, and a binary or a known kind to be like", l.Paths.ConfigFile(), entry.Name)
		case own >= 0:
			kinds[own] = customize(kinds[own], entry)
		case like >= 0:
			kinds = append(kinds, customize(kinds[like], entry))
		default:
			kinds = append(kinds, customize(adapter.Kind{Title: entry.Name}, entry))
		}
		own = named(entry.Name)
		hooked, hookErr := kinds[own].WithHook(entry.Hook)
		if hookErr != nil {
			return adapter.Builtin(), fmt.Errorf("%s: %w", l.Paths.ConfigFile(), hookErr)
		}
		kinds[own] = hooked
	}
	return kinds, err
}

func customize(k adapter.Kind, entry config.AgentKind) adapter.Kind {
	k.Name = entry.Name
	k.Title = cmp.Or(entry.Title, k.Title)
	k.Binary = cmp.Or(entry.Binary, k.Binary)
	k.Install = cmp.Or(entry.Install, k.Install)
	k.Model = cmp.Or(entry.Model, k.Model)
	k.Args = slices.Concat(k.Args, entry.Args)
	if entry.Requires != nil {
		k.Requires = entry.Requires
	}
	return k
}

// FindKind returns the kind with this name. A fault in the settings spoils no built-in one.
func (l *Launcher) FindKind(name string) (adapter.Kind, error) {
	kinds, err := l.registry()
	var names []string
	for _, kind := range kinds {
		if kind.Name == name {
			return kind, nil
		}
		if !kind.Unlisted {
			names = append(names, kind.Name)
		}
	}
	return adapter.Kind{Name: name}, cmp.Or(err, fmt.Errorf("there is no kind of agent named %q; the kinds are %s", name, strings.Join(names, ", ")))
}

// Kinds lists the registry, and what of it a caller with this environment has.
func (l *Launcher) Kinds(env []string) ([]api.Kind, error) {
	kinds, err := l.registry()
	if err != nil {
		return nil, err
	}
	search := newSearch(l.withoutShims(env), "/")
	var listed []api.Kind
	for _, kind := range kinds {
		if !kind.Unlisted {
			listed = append(listed, api.Kind{
				Name: kind.Name, Title: kind.Title, Install: kind.Install, Permissions: kind.Modes,
				Installed: kind.Binary == "" || search.find(kind.Binary) != "",
				Missing:   missingFrom(l.environOf(kind, env), kind.Requires),
			})
		}
	}
	l.addVersions(listed, kinds, search)
	return listed, nil
}

// addVersions asks the programs side by side, so that slow ones do not add up.
func (l *Launcher) addVersions(listed []api.Kind, kinds []adapter.Kind, search search) {
	var asking sync.WaitGroup
	for i := range listed {
		kind := kinds[slices.IndexFunc(kinds, func(k adapter.Kind) bool { return k.Name == listed[i].Name })]
		if !listed[i].Installed || kind.Binary == "" {
			continue
		}
		asking.Go(func() {
			path := search.find(kind.Binary)
			version := l.versions.of(kind, path, search.environFor(kind.Binary, path))
			listed[i].Version = string(version)
			listed[i].Warning = kind.UpdateAdvice(version)
		})
	}
	asking.Wait()
}
