package doctor

import "context"

func (p Patient) notify(context.Context) []Finding { return nil }
