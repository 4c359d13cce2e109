// The main function of every exercise's checks. With no argument it lists them. With a number, a
// file and a seed it runs that check, and writes lines to the file for the grader: "expecting
// TEXT", "rule TEXT", "fail TEXT", "pass", or "stopped HOW" and then "at ADDRESS" for each frame.
#include <check.hpp>

#include <execinfo.h>
#include <fcntl.h>
#include <sys/syscall.h>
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
#include <string_view>
#include <utility>

namespace check {
namespace {

// A check takes milliseconds. Time on the clock has more slack, since the machine may be busy.
constexpr int processor_seconds = 1;
constexpr int clock_seconds = 6;

struct Entry {
  const char* name;
  bool held_back;
  void (*run)();
};
Entry checks[256];
int check_count = 0;

int verdict_file = -1;
std::uint64_t given_seed = 0;
char letters_noted[256];
sigjmp_buf* recovery = nullptr;
Crash last_crash;
const char* causes[static_cast<int>(Trouble::exit) + 1];
void (*explainer)(Trouble) = nullptr;

// Not dprintf, which calls malloc: the answer may have damaged its records.
[[gnu::format(printf, 1, 2)]] void write_line(const char* format, ...) {
  char line[1100];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  const std::size_t length = std::strlen(line);
  line[length] = '\n';
  syscall(SYS_write, verdict_file, line, length + 1);  // write may be hooked
}

[[gnu::format(printf, 2, 0)]] void tell(const char* word, const char* format, va_list arguments) {
  char text[1024];
  std::vsnprintf(text, sizeof text, format, arguments);
  write_line("%s %s", word, text);
}

[[noreturn]] void finish() {
  std::fflush(stdout);
  _exit(0);
}

Crash crash_in(const siginfo_t& info, const void* context) {
  const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  const auto [sp, pc] = std::pair(machine.gregs[REG_RSP], machine.gregs[REG_RIP]);
#else
  const auto [sp, pc] = std::pair(machine.sp, machine.pc);
#endif
  std::optional<std::uintptr_t> unmapped;
  if (info.si_signo == SIGSEGV && info.si_code == SEGV_MAPERR) {
    unmapped = reinterpret_cast<std::uintptr_t>(info.si_addr);
  }
  const bool has_address = info.si_code > 0 && info.si_code != SI_KERNEL;
  // NOLINTBEGIN(performance-no-int-to-ptr): they are only compared and printed
  return {reinterpret_cast<void*>(sp),
          reinterpret_cast<void*>(pc),
          unmapped,
          info.si_signo,
          has_address ? std::optional<const void*>(info.si_addr) : std::nullopt,
          context};
  // NOLINTEND(performance-no-int-to-ptr)
}

void tell_crash(const Crash& crash) {
  write_line("stopped %d", crash.signal);
  if (!crash.address) return;
  for (const void* each : {*crash.address, crash.program_counter, crash.stack_pointer}) {
    write_line("fault %lu", reinterpret_cast<unsigned long>(each));
  }
}

Trouble trouble_of(const Crash& crash) {
  constexpr std::intptr_t page = 4096;
  if (crash.signal == SIGABRT) return Trouble::abort;
  if (crash.signal != SIGSEGV || !crash.address || crash.address == crash.program_counter) {
    return Trouble::crash;
  }
  const auto address = reinterpret_cast<std::intptr_t>(*crash.address);
  if (address >= 0 && address < page) return Trouble::null_pointer;
  const auto distance = address - reinterpret_cast<std::intptr_t>(crash.stack_pointer);
  return std::abs(distance) < page ? Trouble::overflow : Trouble::crash;
}

// Returns if the check knows no cause.
void explain(Trouble trouble) {
  if (const char* cause = causes[static_cast<int>(trouble)]) fail("%s", cause);
  if (explainer) std::exchange(explainer, nullptr)(trouble);
}

void on_signal(int /*number*/, siginfo_t* info, void* context) {
  const bool timer = info->si_code == SI_TIMER;
  last_crash = crash_in(*info, context);
  if (recovery && !timer) siglongjmp(*recovery, 1);

  recovery = nullptr;
  static std::optional<Trouble> trouble;
  if (!trouble) {  // a backtrace through a broken stack can crash in its turn
    if (timer) {
      const bool busy = info->si_value.sival_int == CLOCK_PROCESS_CPUTIME_ID;
      trouble = busy ? Trouble::loop : Trouble::blocked;
      write_line("stopped %s", busy ? "looping" : "blocked");
    } else {
      trouble = trouble_of(last_crash);
      tell_crash(last_crash);
    }
    point_at(last_crash);
    void* frames[32];
    const int count = backtrace(frames, 32);
    for (int i = 0; i < count; ++i) {
      write_line("at %p", static_cast<char*>(frames[i]) - 1);  // inside the call
    }
  }
  explain(*trouble);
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
  std::atexit([] { explain(Trouble::exit); });
  stop_after(CLOCK_PROCESS_CPUTIME_ID, processor_seconds);
  stop_after(CLOCK_MONOTONIC, clock_seconds);
}

}  // namespace

Check::Check(const char* name, const char* file, void (*run)()) {
  checks[check_count++] = {name, std::string_view(file).ends_with("/held_back.cpp"), run};
}

void pass() {
  write_line("pass");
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

void expecting(const char* format, ...) {
  for (const char*& cause : causes) cause = nullptr;
  va_list arguments;
  va_start(arguments, format);
  tell("expecting", format, arguments);
  va_end(arguments);
}

void rule(const char* text) { write_line("rule %s", text); }
void if_it_ends_in(Trouble trouble, const char* cause) {
  causes[static_cast<int>(trouble)] = cause;
}
void on_trouble(void (*explain)(Trouble)) { explainer = explain; }

const char* error_name(int code) {
  if (code < 0) return "a negative number, which is no errno";
  const char* name = code == 0 ? "success" : strerrorname_np(code);
  return name ? name : "a number that is no errno";
}

std::uint64_t seed() { return given_seed; }

// Knuth's linear congruential generator: unlike <random>'s distributions, the same everywhere.
int draw(int low, int high) {
  static std::uint64_t state = given_seed;
  state = state * 6364136223846793005U + 1442695040888963407U;
  const std::int64_t choices = std::int64_t{high} - low + 1;
  return static_cast<int>(low + static_cast<std::int64_t>(state >> 32) % choices);
}

void note(char letter) {
  const std::size_t length = std::strlen(letters_noted);
  if (length + 1 < sizeof letters_noted) letters_noted[length] = letter;
}

const char* notes() { return letters_noted; }
bool noted(const char* letters) { return std::strcmp(letters_noted, letters) == 0; }

void point_at(const Crash& crash) { write_line("at %p", crash.program_counter); }

void fail_by(const Crash& crash) {
  tell_crash(crash);
  point_at(crash);
  explain(trouble_of(crash));
  finish();
}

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
  if (count != 4) {
    for (int i = 0; i < check_count; ++i) {
      std::printf("check %s %s\n", checks[i].held_back ? "held-back" : "public", checks[i].name);
    }
    return 0;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // what a learner prints should outlive a crash
  verdict_file = open(arguments[2], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const Entry& chosen = checks[std::atoi(arguments[1])];
  if (chosen.held_back) given_seed = std::strtoull(arguments[3], nullptr, 10);
  watch_for_trouble();
  chosen.run();
  pass();
}
