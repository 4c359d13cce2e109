// gcc puts no call into a loop with nothing in it, such as `while (1);`, so no other thread would
// ever run again. A timer looks for a thread that is in one, and has it sleep there instead.
#include <ucontext.h>

#include <csignal>
#include <ctime>
#include <string_view>

#include <weft/posix/call.hpp>

namespace weft::posix {
namespace {

// A jump to itself, or back to a `nop` just before it.
bool is_empty_loop(const char* code) {
  using namespace std::string_view_literals;
#ifdef __aarch64__
  constexpr auto nop = "\x1f\x20\x03\xd5"sv, stay = "\0\0\0\x14"sv, back = "\xff\xff\xff\x17"sv;
#else
  constexpr auto nop = "\x90"sv, stay = "\xeb\xfe"sv, back = "\xeb\xfd"sv;
#endif
  const auto is_at = [](const char* place, std::string_view instruction) {
    return std::string_view(place, instruction.size()) == instruction;
  };
  if (is_at(code, nop)) code += nop.size();
  return is_at(code, stay) || (is_at(code, back) && is_at(code - nop.size(), nop));
}

void look_for_empty_loop(int /*signal*/, siginfo_t* /*info*/, void* context) {
  const mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#ifdef __aarch64__
  const auto* code = reinterpret_cast<const char*>(registers.pc);  // NOLINT(*-int-to-ptr)
#else
  const auto* code = reinterpret_cast<const char*>(registers.gregs[REG_RIP]);  // NOLINT(*-to-ptr)
#endif
  if (!in_program || !is_programs(code) || !is_empty_loop(code)) return;
  for (const Call call(code + 1);;) call.wait(Reason::sleep, nullptr, now() + one_second);
}

}  // namespace

void watch_for_empty_loops() {
  struct sigaction action = {};
  action.sa_sigaction = look_for_empty_loop;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER;
  WEFT_LIBC(sigaction)(watch_signal, &action, nullptr);
  sigevent event = {};
  event.sigev_signo = watch_signal;
  timer_t timer{};
  constexpr itimerspec often = {{0, 4'000'000}, {0, 4'000'000}};
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0) {
    timer_settime(timer, 0, &often, nullptr);
  }
}

}  // namespace weft::posix
