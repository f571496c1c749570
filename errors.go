package kidglove

import "github.com/kidglove/kidglove/internal/fault"

// Errors to test for with [errors.Is], beside [io/fs.ErrNotExist],
// [io/fs.ErrExist], [io/fs.ErrPermission], [io/fs.ErrInvalid] and
// [errors.ErrUnsupported]. One that is about a path comes inside an
// [*io/fs.PathError].
var (
	ErrOutside   error = fault.Outside   // the path leads out of the workspace
	ErrConflict  error = fault.Conflict  // someone else changed the file meanwhile
	ErrNoMatch   error = fault.NoMatch   // the text to replace is not there
	ErrAmbiguous error = fault.Ambiguous // several names or places match
	ErrNotText   error = fault.NotText   // the file is binary
	ErrEncoding  error = fault.Encoding  // the file's encoding cannot hold the text
	ErrTooLarge  error = fault.TooLarge  // past one of the [Limits]
	ErrBusy      error = fault.Busy      // another program holds the file or the workspace

	// ErrUnknownOutcome is the only error after which something can have changed.
	// A later call that reads the change's paths, or writes any, finds it whole or absent.
	ErrUnknownOutcome error = fault.UnknownOutcome
)
