// Threads, their keys, and things that are initialised once. A pthread_t is a thread's id. The
// attribute objects stay libc's.
#include <cxxabi.h>
#include <pthread.h>
#include <sys/single_threaded.h>
#include <unistd.h>
#include <unwind.h>

#include <climits>
#include <cstdlib>

#include <weft/posix/call.hpp>
#include <weft/task/create.hpp>

namespace weft::posix {
namespace {

constexpr std::size_t usual_stack_size = std::size_t{8} << 20;  // as on Linux
constinit List<Stack, &Stack::link> spare_stacks;
std::array<void (*)(void*), PTHREAD_KEYS_MAX> destructors;
WaitQueue initialisers;  // of every thread that waits for another to initialise something

Thread* find_thread(pthread_t id) {
  for (Thread& thread : scheduler.all) {
    if (thread.id == id && id != idle_id) return &thread;
  }
  return nullptr;
}

// A key's destructor is the program's code, and may set a key again.
[[noreturn]] void end_thread(void* result) {
  std::vector<void*>& values = Call(nullptr).self.values;
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; ++round) {
    for (std::size_t key = 0; key < values.size(); ++key) {
      if (values[key] && destructors[key]) destructors[key](std::exchange(values[key], nullptr));
    }
  }
  const Call call(nullptr);
  exit_thread(result);
}

void posix_thread_main(void* argument) {
  Thread& thread = *static_cast<Thread*>(argument);
  const auto function = self_of(thread).start;
  enter_program();
  end_thread(function(thread.argument));
}

// Other threads may run between the last thing that main does and the end of the process.
void before_exit() {
  enter_program();  // after pthread_exit in main, it is Weft that calls exit
  const Call call(nullptr, nullptr);
}

// `weft explore` forks its runs between this and the next.
[[gnu::constructor(103)]] void start() {
  self_of(this_thread());
  WEFT_LIBC(clock_gettime);
  explore::may_rewind = true;
  for (int n = 0; n < 8; ++n) {  // once here, and not again in each run
    const Result<Stack*> stack = acquire_stack(usual_stack_size);
    if (stack) (*stack)->high[-1] = {}, spare_stacks.push_back(**stack);
  }
  __libc_single_threaded = 0;            // or std::shared_ptr would count without atomic operations
  pthread_atfork(nullptr, nullptr, [] {  // a child has only the thread that forked it
    const Call call(nullptr);
    for (Thread *each = scheduler.all.first, *next; each; each = next) {
      next = each->in_all.next;
      if (each != scheduler.current && each->id != idle_id) withdraw(*each);
    }
  });
}

[[gnu::constructor(105)]] void begin_program() { enter_program(); }

// True if the caller is to initialise what `busy` guards. Weft's own statics are never contended.
bool take_turn(char& busy, auto is_done, Site site) {
  if (in_program) {
    const Call call(site, &busy);
    while (busy) call.wait(Reason::condition, &initialisers);
  }
  return !is_done() && (busy = 1);
}

void end_turn(char& busy) {
  busy = 0;
  if (initialisers.empty()) return;
  const Call call(nullptr);
  wake_all(initialisers);
}

}  // namespace

WEFT_POSIX int pthread_create(pthread_t* id, const pthread_attr_t* attributes,
                              void* (*function)(void*), void* argument) noexcept {
  const Call call(WEFT_CALLER, nullptr);
  if (scheduler.last_id == primordial_id) std::atexit(before_exit), watch_for_empty_loops();
  if (!spare_stacks.empty()) release_stack(spare_stacks.pop_front());
  std::size_t size = usual_stack_size;
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes) pthread_attr_getstacksize(attributes, &size);
  if (attributes) pthread_attr_getdetachstate(attributes, &state);
  const auto equip = [&](Thread& thread) {
    thread.context =
        make_context(reinterpret_cast<std::byte*>(&thread), posix_thread_main, &thread);
    self_of(thread).start = function;
    if (!is_programs(reinterpret_cast<Site>(function))) thread.entry = nullptr;
    return true;
  };
  const Role role = state == PTHREAD_CREATE_JOINABLE ? Role::joinable : Role::detached;
  const auto made =
      create_thread(function, argument, role, {.stack_size = size}, call.line(), equip);
  if (!made) return EAGAIN;
  *id = (*made)->id;
  call.self.watch.reset();
  return 0;
}

WEFT_POSIX int pthread_join(pthread_t id, void** result) {
  const Call call(WEFT_CALLER, nullptr);
  call.self.watch.reset();
  Thread* thread = find_thread(id);
  if (thread == &scheduler.primordial && thread != scheduler.current) refuse("a join of main");
  const Result<void*> ended = thread ? join(*thread, call.line()) : Error{ESRCH};
  if (ended && result) *result = *ended;
  return ended.error().code;
}

WEFT_POSIX int pthread_detach(pthread_t id) noexcept {
  const Call call(WEFT_CALLER, nullptr);
  Thread* thread = find_thread(id);
  if (!thread || !thread->kept) return thread ? EINVAL : ESRCH;
  if (id != primordial_id) detach(*thread);
  return 0;
}

// Unwinding runs C++ destructors, and the cleanup handlers of C, which `weft cc` compiles to match.
WEFT_POSIX void pthread_exit(void* result) {
  const auto at_frame = [](int, _Unwind_Action action, _Unwind_Exception_Class,
                           _Unwind_Exception* unwinding, _Unwind_Context*, void* value) {
    if (!(action & _UA_END_OF_STACK)) return _URC_NO_REASON;
    delete unwinding;
    end_thread(value);
  };
  _Unwind_ForcedUnwind(new _Unwind_Exception{}, at_frame, result);
  end_thread(result);
}

WEFT_POSIX pthread_t pthread_self() noexcept {
  return in_program ? scheduler.current->id : WEFT_LIBC(pthread_self)();
}

// `weft cc` refuses other such calls as it links, but Weft makes this one itself.
WEFT_POSIX int pthread_getattr_np(pthread_t id, pthread_attr_t* attributes) noexcept {
  if (in_program) refuse("pthread_getattr_np");
  return WEFT_LIBC(pthread_getattr_np)(id, attributes);
}

WEFT_POSIX pid_t gettid() noexcept {
  return in_program ? getpid() + scheduler.current->id - primordial_id : WEFT_LIBC(gettid)();
}

WEFT_POSIX int pthread_setname_np(pthread_t id, const char* name) noexcept {
  const Call call(WEFT_CALLER);
  Thread* thread = find_thread(id);
  return thread ? set_name(*thread, name).error().code : ESRCH;
}

// libc gives out the numbers, so that they differ from those of Weft's own keys.
WEFT_POSIX int pthread_key_create(pthread_key_t* key, void (*destructor)(void*)) noexcept {
  const int error = WEFT_LIBC(pthread_key_create)(key, in_program ? nullptr : destructor);
  if (error == 0) destructors[*key] = destructor;
  return error;
}

// The number is not used again, so the values that threads still have for it do no harm.
WEFT_POSIX int pthread_key_delete(pthread_key_t key) noexcept {
  return key < destructors.size() ? (destructors[key] = nullptr, 0) : EINVAL;
}

WEFT_POSIX int pthread_setspecific(pthread_key_t key, const void* value) noexcept {
  if (!in_program || key >= destructors.size()) return WEFT_LIBC(pthread_setspecific)(key, value);
  const Call call(WEFT_CALLER);
  if (key >= call.self.values.size()) call.self.values.resize(key + 1);
  call.self.values[key] = const_cast<void*>(value);
  return 0;
}

WEFT_POSIX void* pthread_getspecific(pthread_key_t key) noexcept {
  if (!in_program) return WEFT_LIBC(pthread_getspecific)(key);
  const Call call(WEFT_CALLER);
  return key < call.self.values.size() ? call.self.values[key] : nullptr;
}

// In both kinds of flag, the first byte says "done" and the second "under way".
WEFT_POSIX int pthread_once(pthread_once_t* flag, void (*initialise)()) {
  auto* bytes = reinterpret_cast<char*>(flag);
  if (!take_turn(
          bytes[1], [=] { return bytes[0] != 0; }, WEFT_CALLER))
    return 0;
  const AtEnd also_if_it_throws([=] { end_turn(bytes[1]); });
  initialise();
  bytes[0] = 1;
  return 0;
}

}  // namespace weft::posix

// NOLINTBEGIN(bugprone-reserved-identifier): the C++ ABI guards function-local statics with these
namespace __cxxabiv1 {

extern "C" int __cxa_guard_acquire(__guard* guard) {
  auto* bytes = reinterpret_cast<char*>(guard);
  return weft::posix::take_turn(
      bytes[1], [=] { return bytes[0] != 0; }, WEFT_CALLER);
}

extern "C" void __cxa_guard_abort(__guard* guard) noexcept {
  weft::posix::end_turn(reinterpret_cast<char*>(guard)[1]);
}

extern "C" void __cxa_guard_release(__guard* guard) noexcept {
  *reinterpret_cast<char*>(guard) = 1;
  __cxa_guard_abort(guard);
}

}  // namespace __cxxabiv1
// NOLINTEND(bugprone-reserved-identifier)
