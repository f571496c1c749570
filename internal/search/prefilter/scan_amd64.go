package prefilter

import "golang.org/x/sys/cpu"

// vectorWidth is how many positions one step of scan tests.
const vectorWidth = 64

var (
	useVector = cpu.X86.HasAVX2
	useWide   = cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI
)

// scan skips whole steps of text until one has positions that may pass the probes, and
// returns those as bits. No bits mean that too little text is left for another step.
func (f *finder) scan(text []byte) (skipped int, hits uint64) {
	last := len(text) - f.reach - vectorWidth
	switch {
	case useWide:
		return scanSextets(f, &text[0], last)
	case f.paired:
		return scanPair(f, &text[0], last)
	case f.exact == probes:
		return scanExact(f, &text[0], last)
	}
	return scanNibbles(f, &text[0], last)
}

//go:noescape
func scanPair(f *finder, text *byte, last int) (skipped int, hits uint64)

//go:noescape
func scanExact(f *finder, text *byte, last int) (skipped int, hits uint64)

//go:noescape
func scanSextets(f *finder, text *byte, last int) (skipped int, hits uint64)

//go:noescape
func scanNibbles(f *finder, text *byte, last int) (skipped int, hits uint64)

// skipASCII returns the length of a start of text that is ASCII. It stops
// less than 128 bytes before the first other byte, or before the end.
//
//go:noescape
func skipASCII(text []byte) int
