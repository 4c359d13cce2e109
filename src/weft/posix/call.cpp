#include <weft/posix/call.hpp>

#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <mutex>

#include <weft/inspect/names.hpp>
#include <weft/inspect/symbols.hpp>

// From the linker. `weft cc` has it put Weft and the standard library's inline code
// after the program's own.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const char __executable_start[], weft_library_code[];

namespace weft::posix {

bool in_program = false;
int handled_signal = 0;

namespace {

constexpr int blocks_per_step = 1000;
int blocks = 0;           // of code that the program has run since its last step
Self* running = nullptr;  // while in_program
iovec last_store{};       // whose value is not yet in the trace

// The address may be bad, or freed by now, and then it is not for the trace to crash.
void trace_value(iovec place) {
  const KeepErrno keep;
  std::uint64_t bits = 0;
  const iovec to = {&bits, place.iov_len};
  if (place.iov_len > sizeof bits || !std::has_single_bit(place.iov_len)) return;
  if (process_vm_readv(getpid(), &to, 1, &place, 1, 0) < 0) return;
  const std::size_t spare = 64 - 8 * place.iov_len;
  trace::record(trace::Kind::value, scheduler.current->id,
                static_cast<std::int64_t>(bits << spare) >> spare, 0, place.iov_len);
}

// A std::thread starts in the library, so it is named after the first of the program's functions
// that it reaches.
void name_after_function(Thread& thread, void* site) {
  if (thread.entry || !look_up_symbols) return;
  thread.entry = reinterpret_cast<void* (*)(void*)>(_Unwind_FindEnclosingFunction(site));
  trace_start(thread);
}

// A handler that has jumped out has put the signal mask back.
bool is_in_handler() {
  sigset_t blocked;
  if (handled_signal == 0 || sigprocmask(SIG_BLOCK, nullptr, &blocked) != 0) return false;
  if (!sigismember(&blocked, handled_signal)) handled_signal = 0;
  return handled_signal != 0;
}

// When every thread that can run is only waiting, nothing will happen until time has passed. The
// pace grows, so that a long sleep ends soon and yet a thread that watches the clock sees it move.
void pass_virtual_time(Nanos length, const SpinWatch& watch) {
  static Nanos waited = 0;
  const auto waits = [](Thread& thread) { return self_of(thread).watch.waits(); };
  bool all_wait = watch.waits();
  for (Thread* each = scheduler.run_queue.first; each && all_wait; each = each->in_queue.next) {
    all_wait = waits(*each);
  }
  waited = all_wait ? std::min(waited + length + waited / 64, one_second) : 0;
  const Nanos due = sleep_queue ? sleep_queue->next_deadline() : never;
  virtual_time += std::clamp<Nanos>(due - virtual_time, 0, length + waited / 64);
  if (virtual_time >= due) wake_whoever_is_due();
}

}  // namespace

void SpinWatch::see(std::uint64_t sight, bool is_signal) {
  if (std::count(sights_.begin(), sights_.begin() + count_, sight) != 0) {
    ++repeats_;
    waits_ |= is_signal;
    return;
  }
  reset();
  if (count_ == sights_.size()) count_ = 0, rest_ = patience;  // it is busy, so watch it less
  sights_[count_++] = sight;
}

bool is_programs(Site site) { return site >= __executable_start && site < weft_library_code; }

void enter_program() {
  running = &self_of(*scheduler.current);
  in_program = true;
}

// std::call_once passes its function in two thread_local variables, which all threads here share.
Call::Call(Site site)
    : site(site),
      from_program(std::exchange(in_program, false)),
      self(from_program ? *running : self_of(this_thread())),
      once_(std::__once_callable, std::__once_call) {
  if (last_store.iov_base) trace_value(std::exchange(last_store, {}));
}

Call::Call(Site site, const void* object, Detail detail) : Call(site) {
  step(object, 0, true);
  if (!object || !trace::enabled) return;
  trace::record(trace::Kind::call, scheduler.current->id, trace::address(object),
                trace::address(line()), detail);
}

Call::~Call() {
  std::tie(std::__once_callable, std::__once_call) = once_;
  running = &self;
  in_program = from_program;
}

void Call::step(const void* address, std::uint64_t value, bool is_signal, Nanos length) const {
  if (!from_program || is_in_handler()) return;
  blocks = 0;
  SpinWatch& watch = self.watch;
  if (!watch.is_resting())
    watch.see(trace::address(address) ^ value * 0x9e3779b97f4a7c15, is_signal);
  if (clock_is_virtual()) pass_virtual_time(length, watch);
  if (scheduler.last_id == primordial_id) return;
  const Stack& stack = *scheduler.current->stack;
  const bool is_local =
      address > __builtin_frame_address(0) && (!stack.high || address < stack.high);
  explore::take_step(
      {trace::enabled ? line() : site, site, is_local, watch.should_give_way(), watch.waits()});
}

int Call::wait(Reason reason, ThreadQueue* queue, Nanos deadline) const {
  if (reason != Reason::mutex) self.watch.reset();
  return weft::wait({reason, false}, queue, deadline, line()).timed_out() ? ETIMEDOUT : 0;
}

Site Call::line() const {
  if (!site || is_programs(site) || !look_up_symbols) return site;
  const auto visit = [](_Unwind_Context* frame, void* found) {
    const auto place = reinterpret_cast<Site>(_Unwind_GetIP(frame));  // NOLINT(*-int-to-ptr)
    if (!is_programs(place)) return _URC_NO_REASON;
    *static_cast<Site*>(found) = place;
    return _URC_END_OF_STACK;
  };
  Site found = nullptr;
  _Unwind_Backtrace(visit, static_cast<void*>(&found));
  return found;
}

void trace_access(const Call& call, trace::Kind kind, const void* address, std::size_t size) {
  trace::record(kind, scheduler.current->id, trace::address(address), trace::address(call.line()),
                std::min<std::size_t>(size, UINT8_MAX));
  const iovec place = {const_cast<void*>(address), size};
  if (kind == trace::Kind::load) return trace_value(place);
  last_store = place;
}

// The compiler calls this in each block of code. So even a loop with no load in it, such as a spin
// lock written in assembly, takes steps.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void __sanitizer_cov_trace_pc() {
  if (!in_program) return;
  if (running->start && is_programs(WEFT_CALLER)) {
    const Call call(WEFT_CALLER);
    call.self.start = nullptr;
    name_after_function(*scheduler.current, WEFT_CALLER);
  }
  if (++blocks < blocks_per_step) return;
  Call(WEFT_CALLER).step(nullptr, 0, false, blocks_per_step * 100);
}

}  // namespace weft::posix
