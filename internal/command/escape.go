package command

import "strings"

const (
	bell = 0x07
	esc  = 0x1b
	del  = 0x7f

	parameterBytes = 64 // more than any sequence has that moves text
)

// An escape finds where a terminal's escape sequences end. What one means is left to the [screen] or the [grid].
type escape struct {
	state      escapeState
	parameters []byte // of the latest control sequence
}

type escapeState int

const (
	outside      escapeState = iota
	opened                   // after ESC
	selecting                // ESC ( B and the like
	inParameters             // ESC [ up to a letter
	inPayload                // a title or link, up to BEL or ESC \
)

// A role is what a character is to an escape sequence.
type role int

const (
	notInSequence       role = iota
	inSequence               // a part that calls for no action
	endsShortSequence        // the one character after ESC
	endsControlSequence      // the letter after ESC [ and the parameters
)

func (e *escape) isOpen() bool { return e.state != outside }

// advance takes the next character of the output. A newline is never part of
// a sequence, so that a broken one swallows one line at most.
func (e *escape) advance(r rune) role {
	was := e.state
	e.state = outside
	switch {
	case r == esc:
		e.state = opened
	case was == inPayload && r != '\n':
		if r != bell {
			e.state = inPayload
		}
	case was == outside || r < ' ' || r >= del:
		return notInSequence
	case was == opened && r == '[':
		e.state = inParameters
		e.parameters = e.parameters[:0]
	case was == inParameters && r < '@':
		e.state = inParameters
		if len(e.parameters) < parameterBytes {
			e.parameters = append(e.parameters, byte(r))
		}
	case was == inParameters:
		return endsControlSequence
	case was == opened && strings.ContainsRune("]PX^_", r):
		e.state = inPayload
	case r < '0':
		e.state = selecting
	case was == opened:
		return endsShortSequence
	}
	return inSequence
}
