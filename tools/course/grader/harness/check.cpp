// The main function of every exercise's checks. With no argument it lists them. With a number and
// a file it runs that check, and writes lines to the file for the grader: "suspect TEXT",
// "fail TEXT", "pass", or "stopped HOW" and then "at ADDRESS" for each frame.
#include <check.hpp>

#include <execinfo.h>
#include <fcntl.h>
#include <ucontext.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <initializer_list>
#include <utility>

namespace check {
namespace {

// A check takes milliseconds. Time on the clock has more slack, since the machine may be busy.
constexpr int processor_seconds = 1;
constexpr int clock_seconds = 6;

struct Entry {
  const char* name;
  void (*run)();
};
Entry checks[64];
int check_count = 0;

int verdict_file = -1;
char letters_noted[256];
sigjmp_buf* recovery = nullptr;
Crash last_crash;

[[gnu::format(printf, 2, 0)]] void tell(const char* word, const char* format, va_list arguments) {
  char text[512];
  std::vsnprintf(text, sizeof text, format, arguments);
  dprintf(verdict_file, "%s %s\n", word, text);
}

[[noreturn]] void finish() {
  std::fflush(stdout);
  _exit(0);
}

Crash registers_in(const void* context) {
  const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  const auto [sp, pc] = std::pair(machine.gregs[REG_RSP], machine.gregs[REG_RIP]);
#else
  const auto [sp, pc] = std::pair(machine.sp, machine.pc);
#endif
  // NOLINTNEXTLINE(performance-no-int-to-ptr): they are only compared and printed
  return {reinterpret_cast<void*>(sp), reinterpret_cast<void*>(pc), std::nullopt};
}

void on_signal(int number, siginfo_t* info, void* context) {
  const bool timer = info->si_code == SI_TIMER;
  last_crash = registers_in(context);
  if (number == SIGSEGV && info->si_code == SEGV_MAPERR) {
    last_crash.unmapped_address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  }
  if (recovery && !timer) siglongjmp(*recovery, 1);

  static bool stopping = false;  // a backtrace through a broken stack can crash in its turn
  if (std::exchange(stopping, true)) _exit(1);
  if (timer) {
    const bool busy = info->si_value.sival_int == CLOCK_PROCESS_CPUTIME_ID;
    dprintf(verdict_file, "stopped %s\n", busy ? "looping" : "blocked");
  } else {
    dprintf(verdict_file, "stopped %d\n", number);
  }
  point_at(last_crash);
  void* frames[32];
  const int count = backtrace(frames, 32);
  for (int i = 0; i < count; ++i) {
    dprintf(verdict_file, "at %p\n", static_cast<char*>(frames[i]) - 1);  // inside the call
  }
  _exit(1);
}

// By SIGTRAP, since the kernel reports a deadlock at once only if no ordinary signal is handled.
void stop_after(clockid_t clock, int seconds) {
  sigevent event = {};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGTRAP;
  event.sigev_value.sival_int = clock;
  timer_t timer{};
  const itimerspec once = {.it_interval = {}, .it_value = {seconds, 0}};
  if (timer_create(clock, &event, &timer) == 0) timer_settime(timer, 0, &once, nullptr);
}

void watch_for_trouble() {
  void* frame = nullptr;
  backtrace(&frame, 1);  // its first call loads a library, which a signal handler must not do
  static char memory[1 << 17];
  const stack_t stack = {.ss_sp = memory, .ss_flags = 0, .ss_size = sizeof memory};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) {
    sigaction(number, &action, nullptr);
  }
  stop_after(CLOCK_PROCESS_CPUTIME_ID, processor_seconds);
  stop_after(CLOCK_MONOTONIC, clock_seconds);
}

}  // namespace

Check::Check(const char* name, void (*run)()) { checks[check_count++] = {name, run}; }

void pass() {
  dprintf(verdict_file, "pass\n");
  finish();
}

void fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  tell("fail", format, arguments);
  va_end(arguments);
  finish();
}

void expect(bool condition, const char* format, ...) {
  if (condition) return;
  va_list arguments;
  va_start(arguments, format);
  tell("fail", format, arguments);
  va_end(arguments);
  finish();
}

void suspect(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  tell("suspect", format, arguments);
  va_end(arguments);
}

void note(char letter) {
  const std::size_t length = std::strlen(letters_noted);
  if (length + 1 < sizeof letters_noted) letters_noted[length] = letter;
}

const char* notes() { return letters_noted; }
bool noted(const char* letters) { return std::strcmp(letters_noted, letters) == 0; }

void point_at(const Crash& crash) { dprintf(verdict_file, "at %p\n", crash.program_counter); }

const Crash* crash_of(void (*function)()) {
  sigjmp_buf here;
  if (sigsetjmp(here, 1) != 0) {
    recovery = nullptr;
    return &last_crash;
  }
  recovery = &here;
  function();
  recovery = nullptr;
  return nullptr;
}

}  // namespace check

// Linked with --wrap=main, so that checks can include a step's program, main and all.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker fixes this name
extern "C" int __wrap_main(int count, char** arguments) {
  using namespace check;
  if (count != 3) {
    for (int i = 0; i < check_count; ++i) std::printf("check %s\n", checks[i].name);
    return 0;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // what a learner prints should outlive a crash
  verdict_file = open(arguments[2], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  watch_for_trouble();
  checks[std::atoi(arguments[1])].run();
  pass();
}
