package engine

import (
	"testing"

	"modernc.org/libc"
)

func TestFootprintIsWhatTheAllocatorTakes(t *testing.T) {
	tls := libc.NewTLS()
	defer tls.Close()
	for _, size := range []int32{24, 120, 128, 4096 + 256, 16000} {
		block := libc.Xmalloc(tls, libc.Tsize_t(size)+headerSize)
		if got, want := footprint(size), int64(libc.UsableSize(block)); got != want {
			t.Errorf("a block of %d bytes counts as %d, and takes %d", size, got, want)
		}
		libc.Xfree(tls, block)
	}
}
