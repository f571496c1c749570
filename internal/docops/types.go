package docops

import (
	"io/fs"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/table"
	"github.com/kidglove/kidglove/tool"
)

// A View is a file, with the choice of what to read of it.
type View struct {
	Name      string // the file's path, whose extension gives the format
	Data      []byte
	Range     string // the part of a workbook to read; "" for all of it
	Pages     string // the pages of a PDF or the slides of a deck, such as "3-5,9"; "" for all of them
	Revisions bool   // whether to mark tracked changes, and not read them as accepted
}

// An Edit is a call of edit_file on a document.
type Edit struct {
	Name    string // the file's path, whose extension gives the format
	Data    []byte
	Edit    kidglove.Edit
	Track   bool   // records the edit as a tracked change, in a Word file
	Comment string // is attached to the matched text, in a Word file
}

// Edited is the outcome of an [Edit].
type Edited struct {
	Data         []byte
	Replacements int
	Notes        []string
}

// Pictures are an image file or some pages of a document, made fit for a model.
type Pictures struct {
	Images    []tool.Image
	Pages     []int    // the page that each image shows, counted from 1
	NextPages string   // the list of the pages that were asked for and did not fit
	Notes     []string // on what is shown, and on any scaling
}

// A Remake asks for one file with the content of others.
type Remake struct {
	Name    string // of the new file; its extension is one of [Converter.Remakes]
	Sources []Source
	// Template is the file that gives the result its styles and layout, or nil. TemplateName is its path.
	Template     []byte
	TemplateName string
}

// A Source is a file that a [Remake] takes content from.
type Source struct {
	Name string
	// Data is the file, if it is a document, a mail or a web page. Otherwise Text has its decoded text.
	Data []byte
	Text string
	// Image returns an image that a Markdown file names. It may be nil.
	Image func(name string) ([]byte, error)
	// Tables, if there are any, stand for the file.
	Tables []table.Grid
}

// Remade is the outcome of a [Remake].
type Remade struct {
	Data []byte
	// Pictures are those that a Markdown file names, by their paths from its folder.
	Pictures map[string][]byte
	Notes    []string
}

// A Packed is a file or a folder in a zip.
type Packed struct {
	Name     string // a clean relative path, with forward slashes
	Mode     fs.FileMode
	Modified time.Time
	Data     []byte
}
