package prefilter

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
)

const (
	probes  = 4 // how many bytes are tested before whole needles are compared
	buckets = 8 // needles are sorted into buckets, and each bucket is one bit of a byte
	caseBit = 0x20
)

// A finder looks for needles. At each position of a text it first probes a few bytes,
// chosen to be the needles' rarest, and compares whole needles only if all probes pass.
// The assembly code reads its fields by name.
type finder struct {
	offsets [probes]int          // how far from the position each probe lies, rarest first
	reach   int                  // the greatest offset
	accepts [probes][256]uint8   // the buckets that accept a byte at each probe
	nibbles [probes][2][16]uint8 // the same by low and high nibble, for the vector scan
	sextets [probes][64]uint8    // the same by the low six bits, for the wide vector scan
	buckets [buckets][]placed

	// The first few probes may be exact: each accepts just the bytes b with b|fold == want.
	exact      int
	want, fold [probes]byte
	paired     bool // the first two are exact, and are enough to scan for
}

// placed is a needle that starts lead bytes before the position that is probed.
type placed struct {
	needle
	lead int
}

func newFinder(ns needles) *finder {
	f := &finder{offsets: [probes]int{0, 1, 2, 3}}
	if len(ns) == 1 {
		f.aimAt(ns[0])
	}
	f.reach = slices.Max(f.offsets[:])
	for i, n := range ns {
		p := placed{needle: n}
		if len(ns) > 1 {
			p.lead = rarestWindow(n)
		}
		f.add(p, i*buckets/max(len(ns), buckets))
	}
	return f
}

// aimAt puts the probes on the rarest positions of a lone needle.
func (f *finder) aimAt(n needle) {
	order := make([]int, len(n))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(n[a].rate, n[b].rate) })
	for i := range f.offsets {
		f.offsets[i] = order[min(i, len(n)-1)]
	}
	// Neighbours occur together, as in a common word. So the last probe goes to the end that is farther from the others.
	if len(n) > probes {
		first := f.offsets[:probes-1]
		before, after := slices.Min(first), len(n)-1-slices.Max(first)
		if after > before {
			f.offsets[probes-1] = len(n) - 1
		} else if before > 0 {
			f.offsets[probes-1] = 0
		}
	}
	for i, offset := range f.offsets {
		m := n[offset].members()
		bothCases := len(m) == 2 && m[0]^m[1] == caseBit
		if len(m) != 1 && !bothCases {
			break
		}
		f.want[i] = m[len(m)-1]
		f.fold[i] = m[0] ^ f.want[i]
		f.exact++
	}
	// A pair of common bytes stops the scan so often that four probes are cheaper.
	f.paired = f.exact >= 2 && (len(n) <= 2 || n[f.offsets[0]].rate*n[f.offsets[1]].rate < 5e-5)
}

// rarestWindow returns the offset in n of the run of bytes that is best to probe.
func rarestWindow(n needle) (best int) {
	for i := 1; i+probes <= len(n); i++ {
		if n[i:i+probes].hitRate() < n[best:best+probes].hitRate() {
			best = i
		}
	}
	return best
}

// add puts a needle in a bucket, and makes the probes accept its bytes.
func (f *finder) add(p placed, bucket int) {
	f.buckets[bucket] = append(f.buckets[bucket], p)
	bit := uint8(1) << bucket
	for i, offset := range f.offsets {
		at := p.lead + offset
		for c := range 256 {
			if at >= len(p.needle) || p.needle[at].has(byte(c)) {
				f.accepts[i][c] |= bit
				f.nibbles[i][0][c&15] |= bit
				f.nibbles[i][1][c>>4] |= bit
				f.sextets[i][c&63] |= bit
			}
		}
	}
}

// index returns a position within a needle in the first line that has one, or -1.
// For a lone needle, that is the start of its first occurrence.
func (f *finder) index(text []byte) int {
	at := 0
	for useVector && len(text)-at >= f.reach+vectorWidth {
		skipped, hits := f.scan(text[at:])
		at += skipped
		if hits == 0 {
			break
		}
		for ; hits != 0; hits &= hits - 1 {
			if i := at + bits.TrailingZeros64(hits); f.foundAt(text, i) {
				return i
			}
		}
		at += vectorWidth
	}
	return f.indexPlain(text, at)
}

// indexPlain serves processors without the vector scan, and the last bytes of any text.
func (f *finder) indexPlain(text []byte, at int) int {
	first := f.offsets[0]
	oneByte := f.want[0] != 0 && f.fold[0] == 0
	for ; at+first < len(text); at++ {
		if f.accepts[0][text[at+first]] == 0 {
			if !oneByte {
				continue
			}
			skip := bytes.IndexByte(text[at+first:], f.want[0])
			if skip < 0 {
				break
			}
			at += skip
		}
		if f.foundAt(text, at) {
			return at
		}
	}
	return -1
}

// foundAt reports whether a needle occurs with its probes at this position.
func (f *finder) foundAt(text []byte, at int) bool {
	live := uint8(0xff)
	for i := range probes {
		if j := at + f.offsets[i]; j < len(text) {
			live &= f.accepts[i][text[j]]
		}
	}
	for ; live != 0; live &= live - 1 {
		for _, p := range f.buckets[bits.TrailingZeros8(live)] {
			if at >= p.lead && p.begins(text[at-p.lead:]) {
				return true
			}
		}
	}
	return false
}
