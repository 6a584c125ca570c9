package newagent

import (
	"cmp"
	"slices"

	"conduit/internal/api"
	"conduit/tui/widget"
)

// fitted is what the form's values were last made for.
type fitted struct {
	// kind is empty for several.
	kind, project string
	// worktree is the value that the choice was left at. If it differs now, the person
	// has changed it, and wantsWorktree keeps their wish.
	worktree      int
	wantsWorktree *bool
	// wantedMode outlasts a pass over a kind that lacks it.
	mode, wantedMode api.Permissions
}

func (p *Panel) mode() api.Permissions { return p.modes[p.permissions.Current] }

func (p *Panel) defaults() ProjectDefaults { return p.options.Memory.Defaults[p.site().Project] }

// inWorktree is true for several kinds even outside a repository, where the server says why not.
func (p *Panel) inWorktree() bool { return p.kinds.several() || p.worktree.Current == 1 }

// refresh fits the form to the chosen kinds and project. What is remembered never
// replaces arguments that the person has just typed.
func (p *Panel) refresh() {
	memory := p.options.Memory
	kind := p.kinds.single().Name
	if kind != p.shown.kind && p.args.Value() == memory.Args[p.shown.kind] {
		p.args.SetValue(memory.Args[kind])
	}
	p.shown.kind = kind
	p.noteChoices()
	if project := p.site().Project; project != p.shown.project {
		p.shown.project = project
		p.shown.wantsWorktree = nil
		p.shown.wantedMode = p.defaults().Permissions
		p.base.SetValue(p.defaults().Base)
	}
	p.fitPermissions()
	p.fitWorktree()
	p.fitPlaceholders()
	p.fitControls()
}

// noteChoices remembers what the person has chosen since the last refresh, by key or by mouse.
func (p *Panel) noteChoices() {
	if p.worktree.Current != p.shown.worktree {
		p.shown.wantsWorktree = new(p.worktree.Current == 1)
	}
	if len(p.modes) > 0 && p.mode() != p.shown.mode {
		p.shown.wantedMode = p.mode()
	}
}

// fitPermissions offers the modes that every chosen kind has.
func (p *Panel) fitPermissions() {
	p.modes = []api.Permissions{""}
	p.permissions.Values = []string{api.Permissions("").Meaning()}
	for _, mode := range api.PermissionModes {
		if p.kinds.allOffer(mode) {
			p.modes = append(p.modes, mode)
			p.permissions.Values = append(p.permissions.Values, string(mode)+": "+mode.Meaning())
		}
	}
	p.permissions.Current = max(slices.Index(p.modes, p.shown.wantedMode), 0)
	p.shown.mode = p.mode()
}

// fitWorktree offers one by default, unless the kind is the person's own shell.
func (p *Panel) fitWorktree() {
	facts, inspected := p.facts[p.site()]
	wanted := !p.defaults().NoWorktree && p.shown.kind != "shell"
	if p.shown.wantsWorktree != nil {
		wanted = *p.shown.wantsWorktree
	}
	p.worktree.Current = 0
	switch {
	case inspected && facts.Branch == "":
		p.worktree.Values = []string{"none: it needs a git commit"}
	case p.kinds.several():
		p.worktree.Values = []string{"one for each"}
	default:
		p.worktree.Values = []string{"no", "yes"}
		if wanted {
			p.worktree.Current = 1
		}
	}
	p.shown.worktree = p.worktree.Current
}

func (p *Panel) fitPlaceholders() {
	p.prompt.Placeholder = "What should it do?"
	if last := p.defaults().Prompt; last != "" {
		p.prompt.Placeholder = "last: " + last
	}
	p.name.Placeholder = "chosen for you"
	if p.prompt.Value() != "" {
		p.name.Placeholder = "from the prompt"
	}
	p.base.Placeholder = cmp.Or(p.facts[p.site()].Branch, "the current branch")
}

// fitControls puts last those that come and go, so that the others keep their places.
func (p *Panel) fitControls() {
	controls := []widget.Control{p.name, p.args}
	if p.options.Dir == "" {
		controls = append(controls, p.project)
	}
	if p.addsProject() {
		controls = append(controls, p.folder)
	}
	controls = append(controls, p.permissions, p.worktree)
	if p.inWorktree() {
		controls = append(controls, p.branch, p.base)
	}
	p.form.Controls = controls
	if p.form.Index() >= len(controls) {
		p.form.Step(len(controls) - 1 - p.form.Index())
	}
}

// remembered is the project's defaults after a start.
func (p *Panel) remembered(g api.NewGroup) ProjectDefaults {
	defaults := p.defaults()
	defaults.Permissions = p.shown.wantedMode
	if p.shown.wantsWorktree != nil && p.shown.kind != "shell" {
		defaults.NoWorktree = !*p.shown.wantsWorktree
	}
	if g.Worktree {
		defaults.Base = g.Base
	}
	if g.Prompt != "" && len(g.Prompt) <= maxRemembered {
		defaults.Prompt = g.Prompt
	}
	return defaults
}
