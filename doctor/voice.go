package doctor

import "context"

func (p Patient) voice(context.Context) []Finding { return nil }
