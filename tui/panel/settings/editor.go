package settings

import (
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/store/config"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/widget"
)

const mask = "••••••••"

// editor is a form that stands in for the list.
type editor struct {
	title string
	form  widget.Form
	// refresh chooses the controls, and returns a word of help.
	refresh func() string
	submit  func() tea.Cmd
}

func (p *Panel) edit(action keymap.Action, msg tea.Msg) tea.Cmd {
	e := p.editor
	switch {
	case action == widget.Cancel:
		p.editor = nil
		p.err = nil
	case p.saving:
	case action == widget.Accept:
		return e.submit()
	case action == widget.Next || action == widget.Down:
		e.form.Step(1)
	case action == widget.Previous || action == widget.Up:
		e.form.Step(-1)
	default:
		e.form.Active().Update(msg)
		e.refresh()
	}
	return nil
}

func (e *editor) hints(keys *keymap.Map) []keymap.Hint {
	hints := []keymap.Hint{keys.Hint(widget.Accept, "save")}
	if e.form.Choosing() {
		hints = append(hints, widget.LeftRight(keys, "change"))
	}
	return append(hints, keys.Hint(widget.Next, "next field"), keys.Hint(widget.Cancel, "back"))
}

type textControl interface {
	widget.Control
	Value() string
}

// secret is a field that shows a dot for each character.
type secret struct{ *widget.Field }

func (s secret) Draw(c draw.Canvas, active bool) {
	dots := widget.NewField(s.Label, s.Placeholder)
	dots.SetValue(strings.Repeat("•", len([]rune(s.Value()))))
	dots.Draw(c, active)
}

func field(label, placeholder, value string) *widget.Field {
	f := widget.NewField(draw.Pad(label, labelWidth), placeholder)
	f.SetValue(value)
	return f
}

func (p *Panel) choice(label string, values []string, value string) *widget.Choice {
	return &widget.Choice{Keys: p.host.Keys(), Label: draw.Pad(label, labelWidth), Values: values, Current: max(slices.Index(values, value), 0)}
}

var providerHelp = map[string]string{
	config.Bedrock:   "Uses your AWS credentials, or a Bedrock API key. The EC2 role is for a machine on AWS.",
	config.Anthropic: "Models are tried in order. A stored key is sent to this address only.",
	config.OpenAI:    "Any compatible server. Ollama is http://localhost:11434/v1 and needs no key.",
	config.ClaudeCLI: "Runs claude -p, with your Claude Code login and none of its tools.",
}

// editProvider opens the provider at an index. The index after the last adds one.
func (p *Panel) editProvider(place int) tea.Cmd {
	change := p.change()
	e := &editor{title: "Add a provider"}
	var old api.ProviderView
	if place < len(change.Providers) {
		old = p.settings.Providers[place]
		e.title = "Edit a provider"
	} else {
		change.Providers = append(change.Providers, api.ProviderEdit{})
	}
	var (
		kind    = p.choice("Kind", config.ProviderKinds, old.Kind)
		models  = field("Models", "the default", strings.Join(old.Models, ", "))
		address = field("Address", "the vendor's own", old.BaseURL)
		key     = secret{field("Key", "paste it here", "")}
		keep    = p.choice("Old key", []string{"keep", "forget"}, "")
		keyEnv  = field("Or from $", "a variable's name", old.APIKeyEnv)
		profile = field("Profile", "the default", old.Profile)
		region  = field("Region", "the profile's", old.Region)
		role    = p.choice("EC2 role", []string{"no", "yes"}, "")
	)
	if old.InstanceRole {
		role.Current = 1
	}
	keyControls := []widget.Control{address, key, keyEnv}
	if old.KeyFrom == api.KeyStored {
		key.Placeholder = mask + " stored"
		keyControls = append(keyControls, keep)
	}
	e.refresh = func() string {
		e.form.Controls = []widget.Control{kind, models}
		if kind.Values[kind.Current] == config.Bedrock {
			e.form.Controls = append(e.form.Controls, profile, region, role)
		}
		if kind.Values[kind.Current] != config.ClaudeCLI {
			e.form.Controls = append(e.form.Controls, keyControls...)
		}
		return providerHelp[kind.Values[kind.Current]]
	}
	e.submit = func() tea.Cmd {
		shown := func(c widget.Control) bool { return slices.Contains(e.form.Controls, c) }
		value := func(c textControl) string {
			if !shown(c) {
				return ""
			}
			return strings.TrimSpace(c.Value())
		}
		// The call reads its list on another goroutine.
		change.Providers = slices.Clone(change.Providers)
		change.Providers[place] = api.ProviderEdit{
			Was: change.Providers[place].Was, Key: value(key), ForgetKey: keep.Current == 1,
			Provider: api.Provider{
				Kind: kind.Values[kind.Current], Models: strings.Fields(strings.ReplaceAll(value(models), ",", " ")),
				BaseURL: value(address), APIKeyEnv: value(keyEnv),
				Profile: value(profile), Region: value(region), InstanceRole: shown(role) && role.Current == 1,
			},
		}
		return save(p, api.SaveProviders, change, place)
	}
	e.refresh()
	p.editor = e
	return nil
}

// editVariable opens a new variable, or asks for an old one's new value.
func (p *Panel) editVariable(old api.Variable) tea.Cmd {
	kinds := p.kinds
	if old.Kind != "" || kinds == nil {
		kinds = []string{old.Kind}
	}
	kind := p.choice("Agent", kinds, old.Kind)
	name := field("Name", "such as GROQ_API_KEY", old.Name)
	value := secret{field("Value", "", "")}
	p.editor = &editor{
		title: "An agent's variable", form: widget.Form{Controls: []widget.Control{kind, name, value}},
		refresh: func() string { return "It is set for agents of this kind when they start or restart." },
		submit: func() tea.Cmd {
			v := api.Variable{Kind: kinds[kind.Current], Name: strings.TrimSpace(name.Value()), Value: strings.TrimSpace(value.Value())}
			if v.Value == "" {
				p.err = errors.New("give it a value")
				return nil
			}
			return save(p, api.SetVariable, v, p.list.Current)
		},
	}
	return nil
}
