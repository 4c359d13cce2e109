// Things that are initialised once: function-local statics, std::call_once and pthread_once. The
// usual versions take a second caller for another OS thread, and block in the OS until the first
// is done. If the first is a parked thread of the same scheduler, it never will be. These park the
// second instead, whether or not it has enabled hooks.
#include <cxxabi.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <memory>
#include <mutex>

#include <weft/timer/wait.hpp>

namespace weft::hooks {
namespace {

// A thread's right to initialise what `flag` stands for.
struct Turn {
  const void* flag = nullptr;  // null while the record is free
  Scheduler* home = nullptr;
  Thread* owner = nullptr;
  ThreadQueue waiters;  // those of the owner's scheduler
  Turn* next = nullptr;
};

// The first records are static, since malloc may itself use pthread_once. None is ever freed.
constinit std::array<Turn, 8> first_turns;
constinit std::size_t turns_made = 0;
constinit Turn* turns = nullptr;
constinit std::mutex turns_mutex;
constinit int turns_ended = 0;  // a futex

Turn* find_turn(const void* flag) {
  Turn* turn = turns;
  while (turn && turn->flag != flag) turn = turn->next;
  return turn;
}

Turn& free_turn() {
  if (Turn* unused = find_turn(nullptr)) return *unused;
  Turn* made = turns_made < first_turns.size() ? &first_turns[turns_made++] : new Turn;
  made->next = std::exchange(turns, made);
  return *made;
}

// For waiters that no longer exist.
void forget_waiters(Turn& turn) { new (&turn.waiters) ThreadQueue; }

void end_turn(Turn& turn) {
  turn.flag = nullptr;
  scheduler.current ? wake_all(turn.waiters) : forget_waiters(turn);
  ++turns_ended;
  syscall(SYS_futex, &turns_ended, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

void end_turn(const void* flag) {
  const KeepErrno keep;
  const std::scoped_lock lock(turns_mutex);
  if (Turn* turn = find_turn(flag)) end_turn(*turn);
}

// Ends the turns of a thread that is freed in the middle of one, as by co_release.
struct HasTakenTurns final : Attachment {
  static constexpr auto tag = tag_of("turns");
  ~HasTakenTurns() override { on_exit(nullptr); }
  void on_exit(void* /*result*/) override {
    const std::scoped_lock lock(turns_mutex);
    for (Turn* turn = turns; turn; turn = turn->next) {
      if (turn->flag && turn->owner == thread) end_turn(*turn);
    }
  }
  const Thread* thread = scheduler.current;
};

// A forked child has only this OS thread, so it must not wait for the turns of others.
[[maybe_unused]] const int fork_handlers =
    pthread_atfork([] { turns_mutex.lock(); }, [] { turns_mutex.unlock(); },
                   [] {
                     for (Turn* turn = turns; turn; turn = turn->next) {
                       if (turn->home == &scheduler) continue;
                       turn->flag = nullptr;
                       forget_waiters(*turn);
                     }
                     turns_mutex.unlock();
                   });

// Waits until the turn may have ended. Interrupts stay pending: the caller has no way to fail.
void wait_for(Turn& turn, std::unique_lock<std::mutex>& lock) {
  constexpr Why why = {.interruptible = false};
  constexpr timespec moment = {0, 1'000'000};
  if (turn.home == &scheduler) {
    lock.unlock();
    if (turn.owner == &this_thread())
      blame("needs the static or once flag that it is initialising");
    park(why, &turn.waiters);
  } else {
    // Nothing can wake a thread of another scheduler, so this one looks again and again. It parks
    // only if the initialiser has: code that uses a plain static does not expect a switch.
    const Thread* running = std::atomic_ref(turn.home->current).load();
    const bool owner_waits = running && running != turn.owner;
    const int ended = turns_ended;
    lock.unlock();
    if (owner_waits && scheduler.current && need_idle_thread()) {
      wait(why, nullptr, now() + moment.tv_nsec, here());
    } else {
      syscall(SYS_futex, &turns_ended, FUTEX_WAIT_PRIVATE, ended, &moment, nullptr, 0);
    }
  }
  lock.lock();
}

// False, with no turn taken, if `is_done` comes true first.
template <class Test>
bool take_turn(const void* flag, Test is_done) {
  if (is_done()) return false;
  const KeepErrno keep;
  if (scheduler.current) scheduler.current->attachments.get<HasTakenTurns>();
  std::unique_lock lock(turns_mutex);
  while (Turn* others = find_turn(flag)) wait_for(*others, lock);
  if (is_done()) return false;
  Turn& turn = free_turn();
  turn.flag = flag;
  turn.home = &scheduler;
  turn.owner = scheduler.current ? scheduler.current : &scheduler.primordial;
  return true;
}

// The compiler tests a static's guard itself, and calls the functions below only if this is 0.
std::atomic_ref<char> first_byte(__cxxabiv1::__guard* guard) {
  return std::atomic_ref(*reinterpret_cast<char*>(guard));
}

}  // namespace
}  // namespace weft::hooks

using namespace weft::hooks;

// NOLINTBEGIN(bugprone-reserved-identifier): the C++ ABI fixes these names
namespace __cxxabiv1 {

extern "C" int __cxa_guard_acquire(__guard* guard) {
  return take_turn(guard, [&] { return first_byte(guard) != 0; });
}

extern "C" void __cxa_guard_release(__guard* guard) noexcept {
  first_byte(guard) = 1;
  end_turn(guard);
}

extern "C" void __cxa_guard_abort(__guard* guard) noexcept { end_turn(guard); }

}  // namespace __cxxabiv1
// NOLINTEND(bugprone-reserved-identifier)

extern "C" int pthread_once(pthread_once_t* flag, void (*initialise)()) {
  constexpr int done = 2;  // as glibc marks it
  // std::call_once passes its function in these, and other threads overwrite them meanwhile.
  const std::pair function(std::__once_callable, std::__once_call);
  if (!take_turn(flag, [&] { return std::atomic_ref(*flag) == done; })) return 0;
  std::tie(std::__once_callable, std::__once_call) = function;
  const std::unique_ptr<void, void (*)(const void*)> turn(flag, end_turn);  // also if it throws
  initialise();
  std::atomic_ref(*flag).store(done);
  return 0;
}
