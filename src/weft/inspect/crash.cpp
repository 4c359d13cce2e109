// When a thread brings the program down, say which thread it was.
#include <sys/auxv.h>

#include <algorithm>
#include <csignal>
#include <exception>

#include <weft/base/shutdown.hpp>
#include <weft/inspect/inspect.hpp>
#include <weft/inspect/kinds.hpp>
#include <weft/inspect/names.hpp>
#include <weft/inspect/whereabouts.hpp>

namespace weft {
namespace {

struct sigaction earlier_action;
std::terminate_handler earlier_terminate;
constinit thread_local Stack* signal_stack = nullptr;

// Any thread's guard, not just the current one's: a switch changes `current` before the stack.
const Thread* overflowed_thread(const void* address) {
  for (const Thread& thread : scheduler.all) {
    if (thread.stack->guard_contains(address) && !frames_of(thread).evicted) return &thread;
  }
  return nullptr;
}

// When Linux finds no room for another signal's frame, it gives no address. That frame would have
// lain just below the stack pointer.
const void* faulting_address(const siginfo_t& info, const void* context) {
  if (info.si_code != SI_KERNEL) return info.si_code > 0 ? info.si_addr : nullptr;
  const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __aarch64__
  const std::uintptr_t stack_pointer = registers.sp;
#else
  const std::uintptr_t stack_pointer = registers.gregs[REG_RSP];
#endif
  constexpr std::size_t red_zone = 128;
  const std::size_t frame = std::max<std::size_t>(getauxval(AT_MINSIGSTKSZ), 5 << 10);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const void*>(stack_pointer - red_zone - frame);
}

// Without this record, a trace does not say why it ends. That of a deadlock has no need of it.
void die_of(int number) {
  const Thread* culprit = scheduler.current;
  if (trace::enabled && culprit && culprit->state == State::running && culprit->id != idle_id) {
    trace::record(trace::Kind::crash, culprit->id, number);
    trace_interrupted_calls();
  }
  std::signal(number, SIG_DFL);
  std::raise(number);  // arrives when the handler returns, so a core shows the fault itself
}

void on_segmentation_fault(int number, siginfo_t* info, void* context) {
  if (const Thread* thread = overflowed_thread(faulting_address(*info, context))) {
    report("stack overflow in %s: its stack holds %zu KiB", Label(*thread).text,
           (thread->stack->size - stack_overhead) / 1024);
  }
  if (earlier_action.sa_handler == SIG_DFL || earlier_action.sa_handler == SIG_IGN) {
    return die_of(number);
  }
  if (earlier_action.sa_flags & SA_RESETHAND) std::signal(number, SIG_DFL);
  if (earlier_action.sa_flags & SA_SIGINFO) {
    earlier_action.sa_sigaction(number, info, context);
  } else {
    earlier_action.sa_handler(number);
  }
}

// Catching the exception would unwind the stack first. This way gdb still sees who threw it.
void on_terminate() {
  if (scheduler.current && std::current_exception()) {
    report("an exception escaped %s", Label(*scheduler.current).text);
  }
  earlier_terminate();  // the usual one prints its type and what()
}

bool install_handlers() {
  struct sigaction action = {};
  for (const int number : {SIGABRT, SIGFPE}) {
    if (trace::enabled && sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_DFL)
      std::signal(number, die_of);
  }
  action = {};
  action.sa_sigaction = on_segmentation_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  earlier_terminate = std::set_terminate(on_terminate);
  return sigaction(SIGSEGV, &action, &earlier_action) == 0;
}

void remove_signal_stack() {
  stack_t alternate = {};
  sigaltstack(nullptr, &alternate);
  alternate.ss_flags = SS_DISABLE;
  if (alternate.ss_sp == signal_stack->low) sigaltstack(&alternate, nullptr);
  release_stack(*std::exchange(signal_stack, nullptr));
}

}  // namespace

void start_crash_reports() {
  [[maybe_unused]] static const bool installed = install_handlers();

  // The handler cannot run on the stack that has just overflowed, so it gets its own.
  stack_t alternate = {};
  if (sigaltstack(nullptr, &alternate) != 0 || !(alternate.ss_flags & SS_DISABLE)) return;
  signal_stack = acquire_stack(default_stack_size).value_or(nullptr);
  if (!signal_stack) return;
  alternate = {.ss_sp = signal_stack->low, .ss_flags = 0, .ss_size = signal_stack->memory().size()};
  sigaltstack(&alternate, nullptr);
  at_shutdown(Part::signal_stack, remove_signal_stack);
}

}  // namespace weft
