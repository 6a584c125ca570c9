package history

import (
	"context"
	"fmt"
	"slices"

	"conduit/internal/evidence"
	"conduit/workspace/history/content"
	"conduit/workspace/history/gather"
	"conduit/workspace/history/private"
	"conduit/workspace/history/turn"
	"conduit/workspace/project"
)

// ForModel returns up to count turns from the one numbered first, oldest first, without what
// ignored files hold. A first of 0 means the latest.
func (h *History) ForModel(ctx context.Context, agent Agent, first, count int) (turns []evidence.Turn, err error) {
	h.flushAgent(ctx, agent.ID)
	p := h.project(agent.ProjectID)
	folder := p.agent(agent.ID)
	numbers := folder.Numbers()
	start := max(0, len(numbers)-count)
	if first != 0 {
		start = slices.Index(numbers, first)
	}
	if start < 0 {
		return nil, noSuchTurn(agent, first)
	}
	numbers = numbers[start:min(len(numbers), start+count)]
	if len(numbers) == 0 {
		return nil, nil
	}
	// The latest turn has the checkout, since an agent in a shell pane may work anywhere.
	last, err := folder.Read(numbers[len(numbers)-1])
	if err != nil {
		return nil, err
	}
	if project.CheckDir(last.Root) != nil {
		return nil, fmt.Errorf("the checkout of %s is gone, so what it ignored is not known", agent.Name)
	}
	err = p.withSource(folder, func(source gather.Source) (err error) {
		turns, err = readEvidence(ctx, source, numbers)
		return err
	})
	private.Withhold(ctx, last.Root, turns)
	if err == nil {
		err = ctx.Err() // git may not have said what is ignored
	}
	if err != nil {
		return nil, err
	}
	return turns, nil
}

func (p *projectHistory) withSource(folder turn.Folder, use func(gather.Source) error) error {
	return p.withStore(func(store *content.Store) error {
		return use(gather.Source{Store: store, Folder: folder, Home: p.history.deps.Home})
	})
}

func readEvidence(ctx context.Context, source gather.Source, numbers []int) (turns []evidence.Turn, err error) {
	task := source.Task()
	for _, number := range numbers {
		t, err := source.Folder.Read(number)
		if err != nil {
			return nil, err
		}
		e, err := source.Turn(ctx, t)
		if err != nil {
			return nil, err
		}
		e.Task = task
		turns = append(turns, e)
	}
	return turns, nil
}

// Masker returns what takes the lines of an agent's ignored files out of a text.
func (h *History) Masker(ctx context.Context, agent Agent) func(string) string {
	folder := h.project(agent.ProjectID).agent(agent.ID)
	numbers := folder.Numbers()
	if len(numbers) == 0 {
		return func(text string) string { return text }
	}
	last, _ := folder.Read(numbers[len(numbers)-1]) // the store has warned of any error
	return private.NewFilter(ctx, last.Root).Mask
}
