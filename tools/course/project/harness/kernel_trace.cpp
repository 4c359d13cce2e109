// kernel_trace.h, on Weft's trace layer. It numbers the threads, and knows which one is running.
#include <kernel_trace.h>

#include <cstdio>
#include <map>

#include <weft/base/clock.hpp>
#include <weft/trace/trace.hpp>

/// For `weft gdb` and the x-ray, which read it in tools/weft/debugger/traced.py.
struct TracedKernel {
  struct Thread {
    void** saved_sp;
    bool ended;
    char name[32];
  };
  Thread threads[256];                                    ///< The first ones, by number.
  unsigned from = weft::trace::primordial_id, to = from;  ///< Of the last switch.
  void* from_stack;
};
constinit TracedKernel traced_kernel{};

namespace {

namespace trace = weft::trace;
using trace::Kind;

constexpr unsigned by_epoll = 1;  // the detail of a wait in Linux

struct Known {
  unsigned id = trace::idle_id;
  int descriptor = 0;  // that it waits for
};

std::map<st_thread_t, Known> known;  // an entry lasts until another thread has the same address
Known idle;
Known* running = &idle;
unsigned threads_made = 0;
unsigned switches_made = 0;

Known& find(st_thread_t thread) {
  const auto found = known.find(thread);
  return found == known.end() ? idle : found->second;
}

TracedKernel::Thread& for_gdb(const Known& thread) {
  static TracedKernel::Thread unlisted;
  return thread.id < std::size(traced_kernel.threads) ? traced_kernel.threads[thread.id] : unlisted;
}

weft::Nanos to_nanos(st_utime_t timeout) {
  return timeout < weft::never / 2000 ? static_cast<weft::Nanos>(timeout) * 1000 : weft::never;
}

}  // namespace

void trace_create(st_thread_t thread, void** saved_sp) {
  if (!trace::enabled) return;
  Known& made = known[thread] = {.id = ++threads_made};
  for_gdb(made).saved_sp = saved_sp;
  if (made.id == trace::primordial_id) {
    running = &made;

    weft_set_name(thread, "main");
  } else {
    trace::record(Kind::create, made.id, running->id);
  }
}

void trace_switch(st_thread_t next) {
  Known& target = find(next);
  if (&target == running) return;
  trace::record(Kind::switch_to, running->id, target.id, ++switches_made);
  traced_kernel.from = running->id;
  traced_kernel.to = target.id;
  traced_kernel.from_stack = __builtin_frame_address(0);
  running = &target;
}

void trace_exit(int stays) {
  trace::record(Kind::exit, running->id, 0, 0, stays != 0);
  for_gdb(*running).ended = true;
}

void trace_reap(st_thread_t thread) { trace::record(Kind::reap, find(thread).id, running->id); }

void trace_park(TraceReason reason, intptr_t object, st_utime_t timeout) {
  if (!trace::enabled) return;
  using enum trace::Reason;
  constexpr trace::Reason reasons[] = {sleep, condition, mutex, join, read, write};
  if (to_nanos(timeout) != weft::never) {
    trace::record(Kind::timer, running->id, weft::now() + to_nanos(timeout));
  }
  if (reason == TRACE_READ || reason == TRACE_WRITE) {
    running->descriptor = static_cast<int>(object);
    trace::record(Kind::watch, running->id, object, reason == TRACE_READ ? POLLIN : POLLOUT);
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it was one
  if (reason == TRACE_JOIN) object = find(reinterpret_cast<st_thread_t>(object)).id;
  trace::record(Kind::park, running->id, object, trace::address(__builtin_return_address(0)),
                static_cast<unsigned>(reasons[reason]));
}

void trace_wake(st_thread_t thread, TraceCause cause) {
  constexpr trace::Cause causes[] = {trace::Cause::thread, trace::Cause::timer,
                                     trace::Cause::descriptor};
  const Known& woken = find(thread);
  const int descriptor = cause == TRACE_BY_DESCRIPTOR ? woken.descriptor : 0;
  trace::record(Kind::wake, woken.id, running->id, descriptor,
                static_cast<unsigned>(causes[cause]));
}

void trace_idle_begin(st_utime_t timeout) {
  trace_switch(nullptr);  // a kernel may wait on the stack of whichever thread parked last
  const weft::Nanos length = to_nanos(timeout);
  trace::record(Kind::poll_begin, trace::idle_id,
                length == weft::never ? trace::no_timeout : length, 0, by_epoll);
}

void trace_idle_end(int ready) {
  trace::record(Kind::poll_end, trace::idle_id, ready < 0 ? 0 : ready, 0, by_epoll);
}

int weft_set_name(st_thread_t thread, const char* name) {
  const Known& named = find(thread);
  if (&named == &idle) return 0;
  trace::record_text(Kind::name, named.id, name);
  std::snprintf(for_gdb(named).name, sizeof for_gdb(named).name, "%s", name);
  return 0;
}
