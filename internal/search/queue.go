package search

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// A task is a piece of a walk. Tasks run in parallel and are then finished in
// order, which is how a result is sorted without waiting for the whole.
type task struct {
	// run, if set, does the slow part and returns the tasks that come right after this one.
	run func(worker int) []*task
	// finish, if set, hands over what run found. It returns false to end the walk.
	finish func() bool
	// release, if set, closes a folder once the tasks before this one are over, however they end.
	release func()

	next  *task
	taken bool // a worker has it, or it has nothing to run
	done  bool // run has returned, so the task can be finished
}

// Workers run at most this far ahead of the first unfinished task. That bounds
// memory and wasted work, and keeps the process under 64 descriptors, past which
// Linux stalls it for milliseconds to enlarge its table.
const (
	tasksAhead   = 256
	foldersAhead = 40
)

// timeSlice is how long a worker runs before it yields. Go preempts a goroutine after 10 ms, and
// if it finds one in a system call, its monitor then wakes every 20 µs for some milliseconds.
const timeSlice = 4 * time.Millisecond

const maxWorkers = 8

// workers returns how many goroutines run the tasks of one walk. The number can
// change at any time, with a container's share of the processors.
func workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// A queue is a linked list of unfinished tasks, in the order of the walk.
type queue struct {
	ctx      context.Context
	mu       sync.Mutex
	changed  sync.Cond
	head     *task
	stopped  bool
	panicked any // the value that a worker panicked with
}

// runTasks returns when all tasks are finished, one has ended the walk, or ctx has ended.
func runTasks(ctx context.Context, tasks []*task) {
	q := &queue{ctx: ctx, head: &task{taken: true, done: true}}
	q.changed.L = &q.mu
	q.head.insert(tasks)
	var others sync.WaitGroup
	for worker := 1; worker < workers(); worker++ {
		others.Go(func() { q.work(worker) })
	}
	q.work(0)
	others.Wait()
	for t := q.head; t != nil; t = t.next {
		if t.release != nil {
			t.release()
		}
	}
	if q.panicked != nil {
		panic(q.panicked)
	}
}

// insert links the following tasks into the list, right after t.
func (t *task) insert(following []*task) {
	previous := t
	for _, f := range following {
		f.taken = f.run == nil
		f.done = f.run == nil
		f.next = previous.next
		previous.next = f
		previous = f
	}
}

// work runs tasks until none is left. A panic stops the walk, and runTasks raises
// it again on the caller's goroutine, where it need not end the whole process.
func (q *queue) work(worker int) {
	defer func() {
		if value := recover(); value != nil {
			q.mu.Lock()
			defer q.mu.Unlock()
			q.panicked = value
			q.stopped = true
			q.changed.Broadcast()
		}
	}()
	yielded := time.Now()
	t := q.exchange(nil, nil)
	for t != nil {
		if time.Since(yielded) > timeSlice {
			runtime.Gosched()
			yielded = time.Now()
		}
		following := t.run(worker)
		t = q.exchange(t, following)
	}
}

// exchange records that a task has run and which tasks follow it. It then waits
// for another task to run, and returns nil when the walk is over.
func (q *queue) exchange(ran *task, following []*task) *task {
	q.mu.Lock()
	defer q.mu.Unlock()
	if ran != nil {
		ran.done = true
		ran.insert(following)
	}
	q.stopped = q.stopped || q.ctx.Err() != nil
	q.finishDone()
	q.changed.Broadcast()
	for !q.stopped && q.head != nil {
		if t := q.firstFree(); t != nil {
			t.taken = true
			return t
		}
		q.changed.Wait()
	}
	return nil
}

// finishDone finishes and removes the tasks at the head of the list that have run.
// The caller holds q.mu.
func (q *queue) finishDone() {
	for !q.stopped && q.head != nil && q.head.done {
		t := q.head
		if t.finish != nil && !t.finish() {
			q.stopped = true
		}
		if t.release != nil {
			t.release()
		}
		q.head = t.next
	}
}

// firstFree returns the first task that no worker has taken, or nil if there is
// none near enough to the head. The caller holds q.mu.
func (q *queue) firstFree() *task {
	tasks, folders := 0, 0
	for t := q.head; t != nil && tasks < tasksAhead && folders < foldersAhead; t = t.next {
		if !t.taken {
			return t
		}
		tasks++
		if t.release != nil {
			folders++
		}
	}
	return nil
}
