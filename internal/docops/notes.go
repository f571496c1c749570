package docops

import "context"

type notesKey struct{}

// GatherNotes returns a context under which an edit leaves its notes in notes. document.Converter's Edit cannot
// return them, and the tools must call that method where a program's type embeds the converter.
func GatherNotes(ctx context.Context, notes *[]string) context.Context {
	return context.WithValue(ctx, notesKey{}, notes)
}

// PassNotes gives notes to the caller that gathers them, if there is one.
func PassNotes(ctx context.Context, notes []string) {
	if gathered, ok := ctx.Value(notesKey{}).(*[]string); ok {
		*gathered = append(*gathered, notes...)
	}
}
