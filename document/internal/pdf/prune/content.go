package prune

import (
	"bytes"
	"compress/zlib"
	"encoding/ascii85"
	"encoding/hex"
	"errors"
	"io"
)

const (
	maxContent    = 128 << 20 // bytes of one page or drawing, unpacked
	maxAllContent = 2 << 30
)

var errContent = errors.New("the content is damaged, too large, or packed in a way that is not read")

// A use is a name by which content calls for a resource. The category is "" if it is not known.
type use struct{ category, name string }

type uses map[use]bool

// addFrom adds each name in content. It does not tell strings and inline images from operands,
// so that no fault in those can hide a name.
func (u uses) addFrom(content []byte) {
	for {
		i := bytes.IndexByte(content, '/')
		if i < 0 {
			return
		}
		end := i + 1 + wordSize(content[i+1:])
		name := decodeName(content[i:end])
		content = content[end:]
		rest := bytes.TrimLeft(content, " \n\r\t\f\x00")
		u[use{categoryBefore(rest[:wordSize(rest)]), name}] = true
	}
}

// categoryBefore returns the category of a name that has this word after it.
func categoryBefore(word []byte) string {
	switch string(word) {
	case "Do":
		return "XObject"
	case "scn", "SCN":
		return "Pattern"
	case "sh":
		return "Shading"
	case "gs":
		return "ExtGState"
	case "BDC", "DP":
		return "Properties"
	}
	if len(word) > 0 && len(bytes.Trim(word, "0123456789.+-")) == 0 { // the size that Tf takes
		return "Font"
	}
	return ""
}

// usesOf returns what streams call for when they are read as one.
func (w *walker) usesOf(streams []*value) (uses, error) {
	var content []byte
	for _, stream := range streams {
		data, err := w.unpack(stream)
		if err != nil {
			return nil, err
		}
		content = append(append(content, data...), '\n')
		if len(content) > maxContent {
			return nil, errContent
		}
	}
	found := uses{}
	found.addFrom(content)
	return found, nil
}

func (w *walker) unpack(stream *value) ([]byte, error) {
	for _, parameters := range w.list(w.get(stream, "DecodeParms")) {
		if predictor := w.get(parameters, "Predictor").text; predictor != nil && string(predictor) != "1" {
			return nil, errContent
		}
	}
	data := stream.stream
	for _, filter := range w.list(w.get(stream, "Filter")) {
		if len(data) == 0 {
			break
		}
		r, err := decoder(string(filter.text), data)
		if err != nil {
			return nil, err
		}
		data, err = io.ReadAll(io.LimitReader(r, maxContent+1))
		w.unpacked += int64(len(data))
		// PDF readers ignore the checksum.
		if (err != nil && !errors.Is(err, zlib.ErrChecksum)) || len(data) > maxContent || w.unpacked > maxAllContent {
			return nil, errContent
		}
	}
	return data, nil
}

func decoder(filter string, data []byte) (io.Reader, error) {
	switch filter {
	case "/FlateDecode":
		return zlib.NewReader(bytes.NewReader(data))
	case "/ASCII85Decode":
		data, _, _ = bytes.Cut(data, []byte("~"))
		return ascii85.NewDecoder(bytes.NewReader(data)), nil
	case "/ASCIIHexDecode":
		data, _, _ = bytes.Cut(data, []byte(">"))
		return hex.NewDecoder(bytes.NewReader(bytes.Join(bytes.Fields(data), nil))), nil
	}
	return nil, errContent
}
