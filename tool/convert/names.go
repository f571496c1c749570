package convert

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kidglove/kidglove/internal/text"
)

// readable returns paths as people would read them. A workspace shows the bytes of a name that is not UTF-8
// as %XX; such names are decoded. The result says so, since a name may really have those percent signs.
func (c *call) readable(paths []string) []string {
	decoded, encoding := decodeNames(paths)
	originals := map[string]string{} // of each path and each folder on the way, by what it becomes
	made := make([]string, len(paths))
	clash := false
	for i, shown := range paths {
		var from, to string
		for name := range strings.SplitSeq(shown, "/") {
			from += "/" + name
			if plain, ok := decoded[name]; ok {
				name = plain
			}
			to += "/" + name
			clash = clash || (originals[to] != "" && originals[to] != from)
			originals[to] = from
		}
		made[i] = to[1:]
	}
	if clash {
		made = slices.Clone(paths)
	}
	for i, name := range made {
		if name != paths[i] {
			c.notes.addf("", "Names with %%XX were taken to be %s, so that %s became %s.", encoding, paths[i], name)
			break
		}
	}
	for _, name := range made {
		if !utf8.Valid(unescape(name)) {
			c.notes.add(name, "The name was passed on with %XX, as a name that is not UTF-8 (such as GBK) is shown. "+
				"For a name that people can read, rename the source and convert it again.")
		}
	}
	return made
}

// decodeNames returns the text of each name in the paths that is not UTF-8, unless it is damaged.
// Together the names say more of their encoding than each alone.
func decodeNames(paths []string) (decoded map[string]string, encoding text.Encoding) {
	raws := map[string][]byte{}
	var all []byte
	for _, shown := range paths {
		for name := range strings.SplitSeq(shown, "/") {
			if raw := unescape(name); !utf8.Valid(raw) && raws[name] == nil {
				// The slash keeps the start of a name from being taken for a byte order mark.
				raws[name] = append([]byte("/"), raw...)
				all = append(append(all, raws[name]...), '\n')
			}
		}
	}
	_, form, err := text.Decode(all, text.Hint{Prefer: text.FromLocale()})
	if err != nil {
		return nil, ""
	}
	decoded = map[string]string{}
	for name, raw := range raws {
		plain, _, err := text.Decode(raw, text.Hint{Force: form.Encoding})
		plain, isWhole := strings.CutPrefix(plain, "/")
		if err == nil && isWhole && !strings.ContainsAny(plain, "/\\\ufffd") {
			decoded[name] = plain
		}
	}
	return decoded, form.Encoding
}

// unescape turns each %XX that stands for a byte beyond ASCII into that byte.
func unescape(name string) (raw []byte) {
	for i := 0; i < len(name); i++ {
		if digits := name[i+1 : min(i+3, len(name))]; name[i] == '%' && digits == strings.ToUpper(digits) {
			if b, err := strconv.ParseUint(digits, 16, 8); err == nil && b >= utf8.RuneSelf {
				raw = append(raw, byte(b))
				i += len(digits)
				continue
			}
		}
		raw = append(raw, name[i])
	}
	return raw
}
