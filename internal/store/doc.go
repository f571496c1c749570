// Package store is the one implementation of a backend. It works on any
// [disk.Disk], so a real folder and a workspace in memory run the same code.
//
// # Where to start
//
// Every call builds a [tree]: the workspace as it would be after some operations,
// read from the disk on demand. Every path goes through [tree.resolve], which keeps
// it inside the workspace and applies the [rules] that hide paths. Reads are in
// view.go, transactions in draft.go, and every write goes through [Store.apply].
//
// # The life of a commit
//
// A transaction (a [draft]) holds a list of operations and a [readSet], which is
// what it found at each path that it looked at. It holds no lock between calls.
// To commit it, the store does the following.
//
//  1. It takes the lock, and recovers the last change if a crash cut that short (recover.go).
//  2. It validates the read set. A path that has changed is a conflict (readset.go).
//  3. It runs the operations on a fresh tree (stage.go, operations.go).
//  4. It finds the tree's difference from the disk, the [plan], as a list of
//     effects (plan.go). It orders the renames that will bring them about in waves,
//     which are groups of steps that do not depend on each other (waves.go).
//  5. It logs the contents before and after, then the [intent], and syncs the log (images.go, apply.go).
//  6. It writes each new entry under a temporary name, and syncs the files ([commit.prepare]).
//  7. It runs the waves, and syncs the folders after each ([commit.publish]).
//  8. It logs a commit record and syncs the log. From here on the change holds. A
//     change of one rename needs no such record, since the disk shows whether it happened.
//  9. It removes the entries that it displaced (temps.go), and logs that it is done.
//
// A failure in steps 6 to 8, and recovery from a crash there, both go through
// rollback.go.
//
// History is the same log, read backwards (history.go). An undo stages the reverse
// of a change on a tree, and commits that like any other (undo.go). What a shell
// command changed is found by comparing two snapshots, and is logged as a change
// that has already happened (watch.go, observe.go). What happens when other calls
// or background jobs overlap a command is in overlap.go, jobs.go and spare.go.
//
// # The order of locks
//
// A call that needs several locks takes them in this order.
//
//  1. A draft's mutex.
//  2. The capture cache's lock. A commit takes it only while a command runs.
//  3. The store's lock, through [Store.withLock].
//
// Store.captureMu guards only the opening and closing of the capture cache, and no
// other of these locks is taken while it is held.
//
// The store's lock is exclusive, and other processes share it through a file. A
// commit holds it from its first step to its last, and so do a read of history and an
// operation of a draft. Outside a draft, a read or search of files takes it only if it is
// free, to resolve its path and open the file. Otherwise it reads without the lock, and then
// checks in the log that no commit was renaming what it looked at (beside.go, witness.go,
// footprint.go).
package store
