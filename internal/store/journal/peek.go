package journal

import "github.com/kidglove/kidglove/internal/disk"

// Peek returns the newest record of the log in the root of d. It needs no lock, and writes nothing.
// A record that is still being written does not count.
//
// If that record is part of a blob, or there is none, the result has no kind, and the number of the change before.
func Peek(d disk.Disk) (Record, error) {
	all, err := segments(d)
	if err != nil || len(all) == 0 {
		return Record{}, err
	}
	newest := all[len(all)-1]
	file, err := d.Open(newest.path())
	if err != nil {
		return Record{}, err
	}
	defer file.Close()
	if err := checkHeader(file); err != nil {
		return Record{}, err
	}
	last, err := recordBefore(file, file.Info().Size)
	switch last.Kind {
	case 0:
		last = Record{Change: newest.first - 1}
	case chunk:
		last = Record{Change: last.Change - 1}
	}
	return last, err
}
