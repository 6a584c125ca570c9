package llm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"conduit/internal/api"
	"conduit/store"
	"conduit/store/config"
)

// settings is what one request works with.
type settings struct {
	written   []config.Provider
	providers []provider
	secrets   store.Secrets
	timeout   time.Duration
}

func (c *Client) load() (s settings, err error) {
	written, err := c.settings.Load()
	if err != nil {
		return s, err
	}
	c.meter.setLimits(written.ModelLimits)
	s.secrets, err = c.paths.Secrets().Load()
	if err != nil {
		return s, err
	}
	s.written = written.Providers
	s.timeout = cmp.Or(written.ModelLimits.Timeout, config.Default().ModelLimits.Timeout).Duration
	offered := s.written
	if len(offered) == 0 {
		offered = discover(c.env)
	}
	for _, written := range offered {
		s.providers = append(s.providers, resolve(c.env, written, s.secrets.Keys))
	}
	return s, nil
}

// Settings describes the providers in force, without their keys.
func (c *Client) Settings() (api.Settings, error) {
	s, err := c.load()
	view := api.Settings{Discovered: len(s.written) == 0, Revision: digest(s.written)}
	for _, p := range s.providers {
		view.Providers = append(view.Providers, api.ProviderView{
			Provider: api.Provider(p.Provider), Destination: p.destination(), EffectiveModels: p.models, KeyFrom: p.keyFrom,
		})
	}
	return view, err
}

// Save writes a new list of providers into config.toml, and their keys apart from
// it. A key that no provider has the address for any more is forgotten.
func (c *Client) Save(change api.ProviderChange) error {
	c.saving.Lock()
	defer c.saving.Unlock()
	s, err := c.load()
	if err != nil {
		return err
	} else if change.Revision != digest(s.written) {
		return errors.New("the providers were changed elsewhere meanwhile; open Settings again")
	}
	var tables []config.Table[config.Provider]
	for _, edit := range change.Providers {
		table := config.Table[config.Provider]{Value: config.Provider(edit.Provider), OldIndex: edit.Was - 1}
		if err := table.Value.Check(); err != nil {
			return err
		} else if strings.ContainsFunc(edit.Key, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
			return errors.New("a key has no spaces or special characters; paste it again")
		}
		tables = append(tables, table)
	}
	if err := config.SaveProviders(c.paths.ConfigFile(), tables); err != nil {
		return fmt.Errorf("save the providers: %w", err)
	}
	return c.paths.Secrets().Update(func(secrets *store.Secrets) error {
		secrets.Keys = c.keysAfter(change, secrets.Keys)
		return nil
	})
}

func (c *Client) keysAfter(change api.ProviderChange, old map[string]string) map[string]string {
	keys := map[string]string{}
	inUse := []string{}
	maps.Copy(keys, old)
	for _, edit := range change.Providers {
		name := resolve(c.env, config.Provider(edit.Provider), nil).keyName()
		inUse = append(inUse, name)
		if edit.Key != "" || edit.ForgetKey {
			keys[name] = edit.Key
		}
	}
	maps.DeleteFunc(keys, func(name, key string) bool { return key == "" || !slices.Contains(inUse, name) })
	return keys
}
