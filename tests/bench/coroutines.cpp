// Coroutines, through co_routine.h and through the C++ API, and hooked I/O.
#include <co_routine.h>
#include <unistd.h>

#include <fstream>
#include <vector>

#include <weft/weft.hpp>

#include "workload.h"

namespace {

// Keeps 128 bytes of locals alive across each stop, and checks that they come back.
template <class Stop>
[[gnu::always_inline]] inline void hold_frame(Stop stop) {
  volatile char frame[128];
  for (frame[127] = 1;;) {
    stop();
    completed += frame[127];
  }
}

void* co_body(void* /*unused*/) {
  hold_frame([] { co_yield_ct(); });
  return nullptr;
}

std::vector<stCoRoutine_t*> create_all(bool shared) {
  stCoRoutineAttr_t attributes;
  if (shared) attributes.share_stack = co_alloc_sharestack(1, 128 << 10);
  std::vector<stCoRoutine_t*> all(width);
  for (stCoRoutine_t*& each : all) REQUIRE(co_create(&each, &attributes, co_body, nullptr) == 0);
  for (stCoRoutine_t* each : all) co_resume(each);
  return all;
}

void resume_in_turn(bool shared) {
  const std::vector<stCoRoutine_t*> all = create_all(shared);
  start_timing();
  while (completed < operations) {
    for (stCoRoutine_t* each : all) co_resume(each);
  }
}

void resume_in_cpp(bool shared) {
  static weft::SharedStacks stacks(1);
  auto& all = *new std::vector<weft::Coroutine>;  // never destroyed: unwinding is not measured
  const weft::Options options = {.shared =
                                     shared ? stacks : static_cast<weft::StackSharing*>(nullptr)};
  for (long i = 0; i < width; ++i) {
    all.emplace_back(options, [] { hold_frame([] { weft::suspend(); }); }).resume();
  }
  start_timing();
  while (completed < operations) {
    for (weft::Coroutine& each : all) each.resume();
  }
}

long resident_bytes() {
  long total = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

// Prints bytes for each coroutine, the program's own pointer to it included, instead of a time.
void memory() {
  const long before = resident_bytes();
  const std::vector<stCoRoutine_t*> all = create_all(true);
  for (stCoRoutine_t* each : all) co_resume(each);
  REQUIRE(completed == width);
  printf("%.2f\n", static_cast<double>(resident_bytes() - before) / static_cast<double>(width));
  exit(0);
}

// Plain blocking read and write.
void hooked_echo() {
  static const int* fds = socket_pairs(SOCK_STREAM, width);
  static long running = 2 * width;
  const auto exchange = [](void* end) -> void* {
    const int* fd = static_cast<const int*>(end);
    const long answers = (fd - fds) % 2;
    char buffer[buffer_size] = {};
    co_enable_hook_sys();
    for (long round = operations / width; round > 0; --round) {
      if (answers) REQUIRE(read(*fd, buffer, sizeof buffer) == message_size);
      REQUIRE(write(*fd, buffer, message_size) == message_size);
      if (!answers) REQUIRE(read(*fd, buffer, sizeof buffer) == message_size);
      completed += answers;
    }
    --running;
    return nullptr;
  };
  start_timing();
  for (long i = 0; i < 2 * width; ++i) {
    stCoRoutine_t* coroutine = nullptr;
    REQUIRE(co_create(&coroutine, nullptr, exchange, const_cast<int*>(fds + i)) == 0);
    co_resume(coroutine);
  }
  co_eventloop(
      co_get_epoll_ct(), [](void*) { return running > 0 ? 0 : -1; }, nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  const Workload workloads[] = {{"private", [] { resume_in_turn(false); }},
                                {"shared", [] { resume_in_turn(true); }},
                                {"private-cpp", [] { resume_in_cpp(false); }},
                                {"shared-cpp", [] { resume_in_cpp(true); }},
                                {"memory", memory},
                                {"echo", hooked_echo},
                                {}};
  return run_workload(argc, argv, workloads);
}
