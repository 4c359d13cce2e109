// One switch, with no scheduler: two contexts hand over to each other from different call sites.
#include <ucontext.h>

#include <semaphore.h>
#include <boost/context/detail/fcontext.hpp>
#include <thread>

#include <weft/context/context.hpp>

#include "workload.h"

namespace {

alignas(64) std::byte stack[bench_stack_size];

template <class Function>
void round_trips(Function there_and_back) {
  for (long left = operations / 2; left > 0; --left) there_and_back();
  completed = operations;
}

void with_weft() {
  static weft::Context main, other;
  const auto bounce = [](void*) {
    for (;;) weft_switch(&other.stack_pointer, &main.stack_pointer);
  };
  other = weft::make_context(std::end(stack), bounce, nullptr);
  round_trips([] { weft_switch(&main.stack_pointer, &other.stack_pointer); });
}

// Boost's own assembly, called directly: its fiber class adds to this.
void with_boost() {
  namespace context = boost::context::detail;
  const auto bounce = [](context::transfer_t from) {
    for (;;) from = context::jump_fcontext(from.fctx, nullptr);
  };
  context::fcontext_t other = context::make_fcontext(std::end(stack), sizeof stack, bounce);
  round_trips([&] { other = context::jump_fcontext(other, nullptr).fctx; });
}

void with_boost_round_trips() {
  operations *= 2;
  with_boost();
  completed = operations /= 2;
}

void with_swapcontext() {
  static ucontext_t main, other;
  getcontext(&other);
  other.uc_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = sizeof stack};
  const auto bounce = [] {
    for (;;) swapcontext(&other, &main);
  };
  makecontext(&other, bounce, 0);
  round_trips([] { swapcontext(&main, &other); });
}

void with_kernel_threads() {
  static sem_t ping, pong;
  sem_init(&ping, 0, 0);
  sem_init(&pong, 0, 0);
  std::thread([] {
    for (;;) sem_wait(&ping), sem_post(&pong);
  }).detach();
  round_trips([] { sem_post(&ping), sem_wait(&pong); });
}

}  // namespace

int main(int argc, char** argv) {
  const Workload workloads[] = {{"weft", with_weft},
                                {"boost", with_boost},
                                {"boost-round-trip", with_boost_round_trips},
                                {"swapcontext", with_swapcontext},
                                {"pthread", with_kernel_threads},
                                {}};
  return run_workload(argc, argv, workloads);
}
