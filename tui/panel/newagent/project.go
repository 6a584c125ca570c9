package newagent

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/panel/trust"
	"conduit/tui/widget"
)

// offerProjects makes the choice of projects, whose last value adds one.
func (p *Panel) offerProjects(projects []api.Project, chosen string) {
	at := indexOf(projects, chosen)
	if len(projects) == 0 || p.options.Dir != "" && at < 0 {
		// The server finds the project by the directory.
		projects = []api.Project{{}}
	}
	p.projects = projects
	p.project.Values = nil
	for _, project := range projects {
		p.project.Values = append(p.project.Values, cmp.Or(p.host.Qualify(project.Name), "this folder"))
	}
	p.project.Values = append(p.project.Values, "add a project…")
	p.project.Current = max(at, 0)
}

func (p *Panel) addsProject() bool { return p.project.Current == len(p.projects) }

// chosenProject is the zero one while a project is being added.
func (p *Panel) chosenProject() api.Project {
	if p.addsProject() {
		return api.Project{}
	}
	return p.projects[p.project.Current]
}

func (p *Panel) site() api.Site { return api.Site{Project: p.chosenProject().ID, Dir: p.options.Dir} }

// inspect asks what can be offered at the chosen site.
func (p *Panel) inspect() tea.Cmd {
	if p.addsProject() {
		return nil
	}
	site := p.site()
	asked := site
	if site == (api.Site{}) {
		asked.Dir = "." // so that asking adds no project
	}
	return client.Call(p.host.Server(), api.InspectSite, asked, func(facts api.SiteFacts, err error) tea.Cmd {
		if err == nil {
			p.facts[site] = facts
		}
		return p.answered(err)
	})
}

// addProject chooses the project that it adds, and starts nothing.
func (p *Panel) addProject() tea.Cmd {
	dir := strings.TrimSpace(p.folder.Value())
	if dir == "" {
		p.form.Focus(slices.Index(p.form.Controls, widget.Control(p.folder)))
		return nil
	}
	return client.Call(p.host.Server(), api.AddProject, api.NewProject{Dir: dir}, func(added api.Project, err error) tea.Cmd {
		p.err = err
		if err != nil {
			return nil
		}
		projects := slices.Clone(p.host.World().Projects)
		if indexOf(projects, added.ID) < 0 {
			projects = append(projects, added)
		}
		p.offerProjects(projects, added.ID)
		p.folder.SetValue("")
		p.focus(promptStop)
		p.refresh()
		return p.inspect()
	})
}

// ShowTrust shows the files of the chosen project, and then the dialog again.
func (p *Panel) ShowTrust() tea.Cmd {
	if p.addsProject() || p.starting {
		return nil
	}
	files, load := trust.New(p.host, p.site(), p.chosenProject().Name, func() tea.Cmd {
		p.options.Open(p)
		return p.inspect()
	})
	p.options.Open(files)
	return load
}
