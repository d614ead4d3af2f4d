package domain

import "context"

type pageKey struct{}

// WithPage returns the context of a message that carries a page of entries within
// one process. As a payload they would be copied, and lose their sealed events.
func WithPage(ctx context.Context, page []Entry) context.Context {
	return context.WithValue(ctx, pageKey{}, page)
}

// PageIn returns the entries that [WithPage] put in ctx, if any.
func PageIn(ctx context.Context) []Entry {
	page, _ := ctx.Value(pageKey{}).([]Entry)
	return page
}
