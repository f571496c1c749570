package prefilter

import "unicode/utf8"

// ValidUTF8 is [utf8.Valid], but passes over ASCII with vector instructions where it can.
func ValidUTF8(text []byte) bool {
	// What is not ASCII is left to package utf8 in pieces that end before a character's start.
	const piece = 512
	for useVector && len(text) > piece {
		text = text[skipASCII(text):]
		end := min(piece, len(text))
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		if !utf8.Valid(text[:end]) {
			return false
		}
		text = text[end:]
	}
	return utf8.Valid(text)
}
