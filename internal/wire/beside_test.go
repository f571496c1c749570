package wire

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/kidglove/kidglove/internal/assemble"
	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/search"
)

// A gatedDisk stops a commit before its first temporary file, and before it renames that into place.
type gatedDisk struct {
	disk.Disk
	preparing, renaming func()
}

func (g gatedDisk) Create(p string, attrs disk.Attrs) (disk.Writer, error) {
	if strings.HasPrefix(p, "busy/") {
		g.preparing()
	}
	return g.Disk.Create(p, attrs)
}

func (g gatedDisk) Exchange(a, b string) error {
	g.renaming()
	return g.Disk.Exchange(a, b)
}

// One reader shares the commit's connection. The other has a lock and a flag of its own, as another process would.
func TestReadsGoOnDuringAGuestsCommit(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, options := t.TempDir(), backend.Options{StateDir: t.TempDir()}
	for _, folder := range []string{"busy", "quiet"} {
		must(os.Mkdir(filepath.Join(dir, folder), 0o755))
		must(os.WriteFile(filepath.Join(dir, folder, "file"), []byte("old"), 0o644))
	}
	// stopped has room for both stops, so that a test that has failed does not leave the commit hanging.
	stopped, resume := make(chan struct{}, 2), make(chan struct{})
	stop := func() {
		stopped <- struct{}{}
		<-resume
	}
	gate := func(d disk.Disk) disk.Disk { return gatedDisk{d, sync.OnceFunc(stop), sync.OnceFunc(stop)} }
	open := func(backend.Options) (backend.Backend, error) { return assemble.OpenWrapped(dir, options, gate) }
	host, guest := net.Pipe()
	go func() {
		_ = Serve(t.Context(), guest, guest, open)
		guest.Close()
	}()
	client, err := Dial(t.Context(), host, backend.Options{})
	must(err)
	defer client.Close()
	other, err := assemble.Open(dir, options)
	must(err)
	defer other.Close()
	defer close(resume)

	finds := func(folder, want string) {
		t.Helper()
		for _, view := range []backend.View{client, other} {
			data, _, err := view.Read(t.Context(), folder+"/file")
			must(err)
			found, err := view.Grep(t.Context(), search.GrepQuery{Path: folder, Pattern: "old|new", Limit: 10})
			must(err)
			if string(data) != want || len(found.Matches) != 1 {
				t.Fatalf("%s: read %q and found %v, want %q", folder, data, found.Matches, want)
			}
		}
	}
	committed := make(chan error, 1)
	go func() {
		write := backend.Op{Kind: backend.Write, Path: "busy/file", Data: []byte("new")}
		_, err := client.Apply(t.Context(), backend.Batch{Ops: []backend.Op{write}})
		committed <- err
	}()
	<-stopped
	finds("quiet", "old")
	finds("busy", "old")
	// A transaction waits for the commit under way, and builds on it.
	inDraft := make(chan string, 1)
	go func() {
		data, _, err := client.Draft().Read(t.Context(), "busy/file")
		inDraft <- fmt.Sprintf("%s, %v", data, err)
	}()
	resume <- struct{}{}
	<-stopped
	finds("quiet", "old")
	resume <- struct{}{}
	must(<-committed)
	finds("busy", "new")
	if got := <-inDraft; got != "new, <nil>" {
		t.Errorf("a transaction that began during the commit read %s", got)
	}
}
