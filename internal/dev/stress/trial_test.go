//go:build linux

package stress

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

// memoryCap is the resident size at which a watchdog kills a trial's server.
const memoryCap = 2 * gib

// A trial is a fresh workspace with a server that starts at the first call.
type trial struct {
	site
	t        *testing.T
	noise    io.Reader
	overHTTP bool
	flags    []string // of its server
	session  *session
	cost     cost // of the last call
	most     cost // of any call
}

type cost struct {
	clock, cpu time.Duration
	peak       int
}

func (c cost) String() string {
	return fmt.Sprintf("%.2f s, CPU %.3f s, peak %d MiB", c.clock.Seconds(), c.cpu.Seconds(), c.peak/mib)
}

func (c cost) brief() string { return fmt.Sprintf("%.2f s, %d MiB", c.cpu.Seconds(), c.peak/mib) }

func newTrial(t *testing.T, dir string) *trial {
	r := &trial{site: newSite(t, dir), t: t, noise: rand.NewChaCha8([32]byte{})}
	t.Cleanup(r.stop)
	return r
}

func needLong(t *testing.T) {
	if !*long {
		t.Skip("give -long, or run make stress")
	}
}

func (r *trial) connect() {
	if r.session != nil {
		return
	}
	v, err := r.start(r.overHTTP, r.flags...)
	must(r.t, err)
	go func() {
		for memory(v.pid(), "VmRSS") <= memoryCap {
			select {
			case <-v.ended:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
		v.kill()
	}()
	r.session, err = v.connect(r.t.Context(), "")
	must(r.t, err)
}

func (r *trial) stop() {
	if r.session != nil {
		r.session.server.kill()
		r.session.close()
		r.session = nil
	}
}

// prepared says that the calls so far only made the input, so that they are not measured.
func (r *trial) prepared() {
	r.stop()
	r.most = cost{}
}

// lower sets a limit whose default would take too much of the machine, or too long, to reach.
func (r *trial) lower(limit string) { r.flags = append(r.flags, "--limit", limit) }

var pdfReader struct {
	sync.Mutex
	state string // a state folder that has nothing but the compiled reader
}

// withPDFReader spares the trial the compiling of the PDF reader, which a user pays for once.
func (r *trial) withPDFReader() {
	pdfReader.Lock()
	defer pdfReader.Unlock()
	if pdfReader.state == "" {
		dir, err := os.MkdirTemp("", "reader") // buildAndRerun removes it
		must(r.t, err)
		first := newTrial(r.t, dir)
		first.put(r.t, "a.pdf", pdfPages(1, 1))
		first.want(ok, "read_file", args{"file_path": "a.pdf"})
		first.stop()
		r.t.Log("compiling the PDF reader:", first.cost)
		must(r.t, os.RemoveAll(first.state+"/workspaces"))
		pdfReader.state = first.state
	}
	must(r.t, os.CopyFS(r.state, os.DirFS(pdfReader.state)))
	must(r.t, filepath.WalkDir(r.state, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chmod(path, 0o700))
	}))
}

// want makes a call that must have this outcome, and notes its cost.
func (r *trial) want(outcome, tool string, arguments args) reply {
	r.t.Helper()
	var got reply
	r.measure(tool, func() { got = r.session.call(r.t.Context(), tool, arguments) })
	if got.outcome != outcome {
		r.t.Fatalf("%s: want %s, got %s after %v: %.300s", tool, outcome, got.outcome, r.cost, got.text)
	}
	return got
}

// measure notes what some work costs the server.
func (r *trial) measure(what string, work func()) {
	r.t.Helper()
	r.connect()
	v := r.session.server
	began, used := time.Now(), cpuTime(v.pid())
	work()
	r.cost = cost{time.Since(began), cpuTime(v.pid()) - used, memory(v.pid(), "VmHWM")}
	r.most = cost{max(r.most.clock, r.cost.clock), max(r.most.cpu, r.cost.cpu), max(r.most.peak, r.cost.peak)}
	if v.killed.Load() {
		r.t.Fatalf("%s passed the cap of %d MiB after %v", what, memoryCap/mib, r.cost.clock)
	}
}

func (r *trial) expect(what string, got, want any) {
	if got != want {
		r.t.Helper()
		r.t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// expectIn wants a text to hold a part, or not to.
func (r *trial) expectIn(text, part string, holds bool) {
	if strings.Contains(text, part) != holds {
		r.t.Helper()
		r.t.Errorf("want %.80q to be there: %t; the text begins %.400q and ends %q",
			part, holds, text, text[max(0, len(text)-200):])
	}
}

// content reads a file from the disk, with [contentOf].
func (r *trial) content(name string) string {
	data, err := os.ReadFile(r.path(name))
	must(r.t, err)
	content, err := contentOf(name, data)
	must(r.t, err)
	return content
}

func (r *trial) exists(name string) bool {
	_, err := os.Lstat(r.path(name))
	return err == nil
}

// putNoise writes a file that does not compress and is like no other.
func (r *trial) putNoise(name string, size int) {
	r.put(r.t, name, "")
	file, err := os.OpenFile(r.path(name), os.O_WRONLY, 0)
	must(r.t, err)
	defer file.Close()
	_, err = io.CopyN(file, r.noise, int64(size))
	must(r.t, err)
}

func (r *trial) putFiles(dir string, n int) {
	for i := range n {
		r.put(r.t, fmt.Sprintf("%s/%d.txt", dir, i), prose(i, 10))
	}
}

// prose returns numbered lines, no two alike.
func prose(first, lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "Line %d of the weekly report, 本周进展 item%d.\n", first+i, (first+i)*7919%10007)
	}
	return text.String()
}

// sized returns text of exactly this many bytes, which ends in "END".
func sized(bytes int) string {
	const line = "a line of thirty-two characters\n"
	return strings.Repeat(line, bytes/len(line)+1)[:bytes-3] + "END"
}

// putWord writes a Word file with this many bytes of paragraphs, and a picture's worth of noise.
// It returns the size that the file unpacks to.
func (r *trial) putWord(name string, textBytes, noiseBytes int) (unpacked int) {
	file, err := os.Create(r.path(name))
	must(r.t, err)
	defer file.Close()
	archive := zip.NewWriter(file)
	add := func(part string, method uint16, content ...io.Reader) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: part, Method: method})
		must(r.t, err)
		n, err := io.Copy(w, io.MultiReader(content...))
		must(r.t, err)
		unpacked += int(n)
	}
	const schemas = "http://schemas.openxmlformats.org/"
	add("_rels/.rels", zip.Store, strings.NewReader(`<Relationships xmlns="`+schemas+`package/2006/relationships"><Relationship Id="r" Type="`+
		schemas+`officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>`))
	body := []io.Reader{strings.NewReader(`<w:document xmlns:w="` + schemas + `wordprocessingml/2006/main"><w:body>`)}
	paragraphs := strings.Repeat(`<w:p><w:r><w:t>`+strings.Repeat("A sentence. ", 8)[:95]+`</w:t></w:r></w:p>`, 8) // 1 KiB
	for range textBytes / kib {
		body = append(body, strings.NewReader(paragraphs))
	}
	add("word/document.xml", zip.Deflate, append(body, strings.NewReader(`</w:body></w:document>`))...)
	add("word/media/image.bin", zip.Store, io.LimitReader(r.noise, int64(noiseBytes)))
	must(r.t, archive.Close())
	return unpacked
}

// A crew runs subtests side by side, one for each processor. That does not change what they measure,
// which is CPU time and memory. Unlike [testing.T.Parallel], it lets those that only wait take no place.
type crew struct {
	t      *testing.T
	places chan struct{}
	all    sync.WaitGroup
}

func newCrew(t *testing.T) *crew {
	const most = 4 // each may take memoryCap, and gigabytes of disk
	return &crew{t: t, places: make(chan struct{}, min(runtime.GOMAXPROCS(0), most))}
}

func (c *crew) run(name string, onlyWaits bool, test func(*testing.T)) {
	if onlyWaits {
		c.all.Go(func() { c.t.Run(name, test) })
		return
	}
	c.places <- struct{}{}
	c.all.Go(func() {
		defer func() { <-c.places }()
		c.t.Run(name, test)
	})
}
