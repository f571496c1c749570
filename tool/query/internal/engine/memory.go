package engine

import (
	"math/bits"
	"sync"
	"unsafe"

	"modernc.org/libc"
	sqlite "modernc.org/sqlite/lib"
)

const (
	pointerSize = int(unsafe.Sizeof(uintptr(0)))
	// headerSize is the room before each of SQLite's blocks, which holds the block's size.
	headerSize = 8
)

// connections maps a *libc.TLS to its *DB. SQLite passes the first to every callback, and each DB has its own.
var connections sync.Map

// connection returns nil for a connection that another package opened.
func connection(tls *libc.TLS) *DB {
	found, _ := connections.Load(tls)
	db, _ := found.(*DB)
	return db
}

// SQLite has no limit on the memory of one connection, so it is given an allocator that keeps one. It accepts an
// allocator only before its first use, which may be another package's. This only stores a few pointers.
func init() {
	tls := libc.NewTLS()
	defer tls.Close()
	const size = int(unsafe.Sizeof(sqlite.Tsqlite3_mem_methods{}))
	methods := tls.Alloc(size)
	defer tls.Free(size)
	*at[sqlite.Tsqlite3_mem_methods](methods) = sqlite.Tsqlite3_mem_methods{
		FxMalloc: callback(allocate), FxFree: callback(free), FxRealloc: callback(reallocate),
		FxSize: callback(sizeOf), FxRoundup: callback(roundUp),
		FxInit: callback(startAllocator), FxShutdown: callback(stopAllocator),
	}
	arguments := libc.NewVaList(methods)
	defer libc.Xfree(tls, arguments)
	sqlite.Xsqlite3_config(tls, sqlite.SQLITE_CONFIG_MALLOC, arguments)
}

// Reserve counts memory that the caller holds for the query against the connection's limit.
func (db *DB) Reserve(bytes int64) error {
	if bytes > 0 && bytes > db.freeBytes {
		db.failure = ErrMemory
		return ErrMemory
	}
	db.freeBytes -= bytes
	return nil
}

// FreeBytes returns how much of the limit is left.
func (db *DB) FreeBytes() int64 { return db.freeBytes }

// footprint returns the memory that a block takes. The allocator below SQLite rounds a small one
// up to a power of two, which nearly doubles a page of a temporary table.
func footprint(size int32) int64 {
	const largestRounded = 16 << 10
	if size > largestRounded-headerSize {
		return int64(size) + headerSize
	}
	return 1 << bits.Len32(uint32(size+headerSize-1))
}

func reserve(tls *libc.TLS, bytes int64) bool {
	db := connection(tls)
	return db == nil || db.Reserve(bytes) == nil
}

func allocate(tls *libc.TLS, size int32) uintptr {
	if !reserve(tls, footprint(size)) {
		return 0
	}
	return withHeader(libc.Xmalloc(tls, libc.Tsize_t(size)+headerSize), size)
}

func reallocate(tls *libc.TLS, block uintptr, size int32) uintptr {
	if !reserve(tls, footprint(size)-footprint(sizeOf(tls, block))) {
		return 0
	}
	return withHeader(libc.Xrealloc(tls, block-headerSize, libc.Tsize_t(size)+headerSize), size)
}

func withHeader(start uintptr, size int32) uintptr {
	if start == 0 {
		return 0
	}
	*at[int32](start) = size
	return start + headerSize
}

func free(tls *libc.TLS, block uintptr) {
	reserve(tls, -footprint(sizeOf(tls, block)))
	libc.Xfree(tls, block-headerSize)
}

func sizeOf(_ *libc.TLS, block uintptr) int32 { return *at[int32](block - headerSize) }
func roundUp(_ *libc.TLS, size int32) int32   { return (size + 7) &^ 7 }
func startAllocator(*libc.TLS, uintptr) int32 { return sqlite.SQLITE_OK }
func stopAllocator(*libc.TLS, uintptr)        {}

// at returns the T at an address of C memory, which Go's collector neither moves nor frees.
func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// array returns the n values at an address of C memory.
func array[T any](address uintptr, n int32) []T {
	if address == 0 {
		return nil
	}
	return unsafe.Slice(at[T](address), n)
}

// callback returns a top-level function in the form in which the translated C calls one.
func callback[F any](function F) uintptr { return *(*uintptr)(unsafe.Pointer(&function)) }

func goString(text uintptr, size int32) string { return string(array[byte](text, size)) }

// cString copies s to C memory, where it stays until the next call.
func (db *DB) cString(s string) uintptr {
	if len(s) >= db.room {
		libc.Xfree(db.tls, db.scratch)
		db.room = 2*len(s) + 256
		db.scratch = libc.Xmalloc(db.tls, libc.Tsize_t(db.room))
	}
	bytes := unsafe.Slice(at[byte](db.scratch), db.room)
	copy(bytes, s)
	bytes[len(s)] = 0
	return db.scratch
}
