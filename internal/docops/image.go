package docops

import (
	"context"
	"errors"
	"path"
	"strings"
)

// FindImage looks for an image that a document in folder names: beside the document, or else from the
// workspace's root. It returns what stat says of the first place that exists, or the first place's error.
func FindImage[Info any](
	ctx context.Context, folder, name string, stat func(context.Context, string) (Info, error),
) (Info, error) {
	var none Info
	if strings.Contains(name, "://") || strings.HasPrefix(name, "data:") {
		return none, errors.New("only files in the workspace are used as images")
	}
	name = strings.ReplaceAll(name, `\`, "/")
	beside := path.Join(folder, name)
	var first error
	for _, candidate := range []string{beside, name, strings.ReplaceAll(beside, "%20", " ")} {
		info, err := stat(ctx, candidate)
		if err == nil {
			return info, nil
		}
		if first == nil {
			first = err
		}
	}
	return none, first
}
