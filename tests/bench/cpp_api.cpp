// The same workloads on Weft's C++ API and, when built with BOOST_FIBER, on Boost.Fiber.
#include <mutex>
#include <vector>

#include "workload.h"

#ifdef BOOST_FIBER
#include <boost/fiber/all.hpp>
using Mutex = boost::fibers::mutex;
using Task = boost::fibers::fiber;
using boost::this_fiber::yield;
template <class Function>
Task start(Function function) {
  static boost::fibers::pooled_fixedsize_stack stacks(bench_stack_size);  // its quickest
  return Task(std::allocator_arg, stacks, function);
}
#else
#include <weft/weft.hpp>
using Mutex = weft::Mutex;
using Task = weft::Task<>;
using weft::yield;
template <class Function>
Task start(Function function) {
  return weft::spawn({.stack_size = bench_stack_size}, function);
}
#endif

namespace {

template <class Function>
void run_threads(long count, Function body) {
  std::vector<Task> tasks;
  tasks.reserve(count);
  for (long i = 0; i < count; ++i) {
    tasks.push_back(start([=] {
      for (long round = operations / width; round > 0; --round) body(i);
    }));
  }
  start_timing();
  for (Task& task : tasks) task.join();
}

void yielding() {
  run_threads(width, [](long) { yield(), ++completed; });
}

void spawning() {
  while (completed < operations) start([] { ++completed; }).join();
}

void locking() {
  static Mutex mutex;
  run_threads(width, [](long) {
    const std::scoped_lock lock(mutex);
    yield();
    ++completed;
  });
}

#ifndef BOOST_FIBER
void echo() {
  using namespace std::chrono_literals;
  static std::vector<weft::File> ends;
  int* fds = socket_pairs(SOCK_STREAM, width);
  for (long i = 0; i < 2 * width; ++i) ends.push_back(weft::File::adopt(fds[i]).value());
  free(fds);
  run_threads(2 * width, [](long i) {
    static char buffer[buffer_size];
    if (i % 2) REQUIRE(ends[i].read(buffer, 60s).value() == message_size);
    ends[i].write({buffer, message_size}, 60s).check();
    if (i % 2 == 0) REQUIRE(ends[i].read(buffer, 60s).value() == message_size);
    completed += i % 2;
  });
}
#endif

}  // namespace

int main(int argc, char** argv) {
  const Workload workloads[] = {{"yield", yielding},
                                {"spawn", spawning},
                                {"mutex", locking},
#ifndef BOOST_FIBER  // which has no I/O
                                {"echo", echo},
#endif
                                {}};
  return run_workload(argc, argv, workloads);
}
