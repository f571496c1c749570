//go:build !amd64

package prefilter

const vectorWidth = 0

var useVector, useWide bool //nolint:unused // the tests set both on every processor

// scan skips nothing, which leaves the whole text to indexPlain.
func (f *finder) scan([]byte) (skipped int, hits uint64) { return 0, 0 }

// skipASCII skips nothing.
func skipASCII([]byte) int { return 0 }
