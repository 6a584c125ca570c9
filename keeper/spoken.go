package keeper

import (
	"context"
	"errors"

	"conduit/internal/api"
	"conduit/internal/llm"
)

// Record adds an exchange that was spoken to her conversation. Either part may be empty.
func (k *Keeper) Record(asked, replied string) {
	k.mu.Lock()
	if asked != "" {
		k.add(api.KeeperEntry{Role: api.KeeperAsked, Text: llm.Clip(asked, maxQuestion)})
	}
	if replied != "" {
		k.add(api.KeeperEntry{Role: api.KeeperReplied, Text: llm.Clip(replied, maxReply)})
	}
	k.mu.Unlock()
	k.trySave()
}

// Answer is Ask for a caller who wants the reply whole.
func (k *Keeper) Answer(ctx context.Context, question, home string) (string, error) {
	reply, err := k.Ask(question, home)
	for news := (api.KeeperUpdate{}); err == nil && reply.Open; {
		news, err = k.Read(ctx, api.KeeperQuery{After: news.Revision, Wait: true})
		if news.Oldest > reply.ID {
			return "", errors.New("the conversation was cleared")
		}
		for _, e := range news.Entries {
			if e.ID == reply.ID {
				reply = e
			}
		}
	}
	if reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply.Text, err
}
