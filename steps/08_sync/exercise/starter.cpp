// Takes the place of Mutex::hand_over in src/weft/sync/mutex.hpp, inside the class.
//
// `waiters.first` has waited longest, or is null. `waiters.owner` is the id of the thread that
// holds the mutex, or 0 if it is free. A woken waiter does not look again: it takes it that the
// mutex is now its own.

/// Called by unlock.
static void hand_over(WaitQueue& waiters) {
  // TODO: give the mutex to its next holder, or free it.
}
