package compat

import (
	"bytes"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// Every call from a shell pays for the start. Its time goes with the memory that it touches, which can be
// counted on any machine. docs/performance.md says where the present amount goes.
func TestStartDoesLittleWork(t *testing.T) {
	const (
		allBytes = 800 << 10 // for all packages, the libraries too
		ownBytes = 28 << 10  // for ours together; a small regular expression takes 3 KB
	)
	cmd := newRig(t).command("--version")
	cmd.Env = append(cmd.Env, "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	must(t, err)
	var all, own int
	var largest []string
	for _, line := range regexp.MustCompile(`(?m)^init (\S+) .* (\d+) bytes`).FindAllStringSubmatch(string(trace), -1) {
		size, err := strconv.Atoi(line[2])
		must(t, err)
		all += size
		if strings.Contains(line[1], "/kidglove") || line[1] == "main" {
			own += size
		}
		if size > 2<<10 {
			largest = append(largest, line[0])
		}
	}
	if own == 0 || all > allBytes || own > ownBytes {
		t.Errorf("before main, all packages allocate %d bytes and ours %d; the limits are %d and %d. "+
			"Build tables and regular expressions on first use, with sync.OnceValue.\n%s",
			all, own, allBytes, ownBytes, strings.Join(largest, "\n"))
	}
}

// A template can call any method by its name, so the linker would have to keep them all.
func TestTheProgramCannotRunTemplates(t *testing.T) {
	program, err := binary()
	must(t, err)
	code, err := os.ReadFile(program)
	must(t, err)
	if !bytes.Contains(code, []byte("main.newRoot")) {
		t.Fatal("the program does not name its functions")
	}
	if bytes.Contains(code, []byte("text/template.(*state).evalField")) {
		t.Error("text/template is in use, which adds 4 MB to the program; cobra's Set...Template methods use it")
	}
}
