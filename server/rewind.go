package server

import (
	"context"
	"fmt"
	"strings"

	"conduit/agent"
	"conduit/agent/inbox"
	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/workspace/history"
	"conduit/workspace/team"
)

// rewinder interrupts an agent, takes its turns back and tells it.
type rewinder struct {
	history *history.History
	fleet   *agent.Fleet
	team    *team.Team
}

// rewindOrder is a request, with who has made it and whose words its Say is.
type rewindOrder struct {
	api.RewindRequest
	by, speaker string
}

func (r rewinder) rewind(ctx context.Context, who history.Agent, order rewindOrder) (api.Rewound, error) {
	request := order.RewindRequest
	a := r.fleet.ByID(who.ID)
	if a != nil && !request.DryRun && a.Info().Guard != api.GuardNone {
		trial := request
		trial.DryRun = true
		if _, err := r.history.Rewind(ctx, who, trial); err != nil {
			return api.Rewound{}, err // before the agent is disturbed
		}
		if err := a.Interrupt(ctx); err != nil {
			return api.Rewound{}, fmt.Errorf("nothing was changed: %w", err)
		}
	}
	rewound, err := r.history.Rewind(ctx, who, request)
	if request.DryRun || rewound.ChangesNothing() && (err != nil || request.Say == "") {
		return rewound, err
	}
	r.team.Record(who.ProjectID, api.ActivityFile, who.Name, rewound.Headline()+", by "+order.by)
	if a != nil {
		_, untold := a.Post(inbox.Letter{From: inbox.FromConduit, Text: rewindNotice(rewound, order)})
		rewound.Told = untold == nil
	}
	return rewound, err
}

// rewindForProposal is proposal.Runner's Rewind.
func (s *Server) rewindForProposal(ctx context.Context, a api.Agent, request api.RewindRequest, by string) (api.Rewound, error) {
	order := rewindOrder{RewindRequest: request, by: by, speaker: "With the user's approval, the " + supervisorLabel}
	rewind := func(ctx context.Context, _ *caller, order rewindOrder) (api.Rewound, error) {
		return rewinder{s.history, s.fleet, s.team}.rewind(ctx, history.AgentOf(a), order)
	}
	return asFileOperation(s.operations, rewind)(ctx, nil, order)
}

// rewindNotice tells an agent what has become of its work. It names files, and quotes none.
func rewindNotice(r api.Rewound, order rewindOrder) string {
	var text strings.Builder
	switch {
	case r.Redo:
		text.WriteString("The user has taken back the last rewind, so what it had undone is in place again:")
	case len(r.Turns) == 0:
		text.WriteString("The user has put a file back as it was before you changed it:")
	default:
		fmt.Fprintf(&text, "The user has rewound your %s. These changes of yours are undone:", r.Span())
	}
	for _, line := range r.Details() {
		text.WriteString("\n" + textfmt.Shorten(strings.Join(strings.Fields(line), " "), 200))
	}
	text.WriteString("\nRead these files again before you rely on them. ")
	if order.Say != "" {
		return text.String() + order.speaker + " says: " + order.Say
	}
	return text.String() + "Change nothing now, and wait for the user's instructions."
}
