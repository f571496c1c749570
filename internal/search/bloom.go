package search

import (
	"math/bits"
	"slices"
)

// A bloom is a Bloom filter of trigrams, which are runs of three bytes. Its length is a power of two.
type bloom []uint64

// The least and the greatest length of a bloom. The greatest has a bit for each hash.
const (
	minBloom = 4
	maxBloom = 1 << 16 / 64
)

// trigram hashes the low three bytes of a window to 16 bits, ignoring ASCII's case.
func trigram(window uint32) uint32 { return (window&0xffffff | 0x202020) * 0x9e3779b1 >> 16 }

func trigramsOf(literal string) []uint32 {
	var trigrams []uint32
	for i := range len(literal) - 2 {
		window := uint32(literal[i])<<16 | uint32(literal[i+1])<<8 | uint32(literal[i+2])
		trigrams = append(trigrams, trigram(window))
	}
	return trigrams
}

// hasAll reports whether the text may have all of these trigrams.
func (b bloom) hasAll(trigrams []uint32) bool {
	mask := uint32(len(b) - 1)
	// The words are seldom in the processor's cache, so a few are fetched at once before any is tested.
	const atOnce = 4
	all := uint64(1)
	for i, h := range trigrams {
		all &= b[h>>6&mask] >> (h & 63)
		if i%atOnce == atOnce-1 && all == 0 {
			return false
		}
	}
	return all != 0
}

// A bloomWriter collects the trigrams of the text that is written to it.
type bloomWriter struct {
	bits   [maxBloom]uint64
	window uint32 // the last bytes
}

func (w *bloomWriter) Write(text []byte) (int, error) {
	window := w.window
	for _, b := range text {
		window = window<<8 | uint32(b)
		h := trigram(window)
		w.bits[h>>6] |= 1 << (h & 63)
	}
	w.window = window
	return len(text), nil
}

// finish returns the smallest bloom of the text in which at most half of the bits are set,
// or else the largest. Folding one half of a bloom onto the other keeps all its trigrams.
func (w *bloomWriter) finish() bloom {
	b := w.bits[:]
	for len(b) > minBloom {
		low, high := b[:len(b)/2], b[len(b)/2:]
		set := 0
		for i := range low {
			set += bits.OnesCount64(low[i] | high[i])
		}
		if set > 64*len(low)/2 {
			break
		}
		for i := range low {
			low[i] |= high[i]
		}
		b = low
	}
	return slices.Clone(b)
}
