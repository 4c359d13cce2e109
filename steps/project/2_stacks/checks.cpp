// Milestone 2.
#include <algorithm>

#include <kernel_check.hpp>
#include <stacks.hpp>

using namespace check;

namespace {

constexpr int kernels_share = 8 * kibibyte;  // of a stack: its own frames, and these checks'

// Threads with stacks of one size, all of which exist together. Returns a place on each stack.
std::set<char*> make_neighbours(int stack_size) {
  static std::set<char*> stacks;
  stacks.clear();
  const auto stay = [] {
    stacks.insert(stack_here());
    for (;;) st_thread_yield();
  };
  for (int i = 0; i < 8; ++i) spawn(stay, false, stack_size);
  let_others_run();
  expect(stacks.size() == 8, "expected 8 threads to run on 8 stacks, but saw %zu", stacks.size());
  return stacks;
}

// How far the stack could grow before it crashed, or reached another thread's frames.
std::size_t room_below(char* stack, const std::set<char*>& all, std::size_t most) {
  const auto place = all.find(stack);
  const std::size_t gap = place == all.begin() ? most : stack - *std::prev(place);
  return std::min(gap, writable_below(stack, most));
}

}  // namespace

KERNEL_CHECK("st_thread_exit ends the calling thread, and no other") {
  expecting("main to go on after another thread has called st_thread_exit");
  spawn([] {
    note('a');
    st_thread_exit(nullptr);
    fail("st_thread_exit returned to its caller");
  });
  spawn([] { note('b'); });
  let_others_run();
  expect_notes("ab", "a notes and exits, and then b notes");
}

KERNEL_CHECK("a stack is as large as was asked, and 0 means 128 KiB") {
  expecting("threads with several sizes of stack to start");
  for (const int asked : {0, 32 * kibibyte, 1024 * kibibyte}) {
    const std::size_t size = asked ? asked : 128 * kibibyte;
    const std::set<char*> stacks = make_neighbours(asked);
    for (char* stack : stacks) {
      const std::size_t room = room_below(stack, stacks, size);
      expect(room + kernels_share >= size,
             "the stack is too small: with a stack_size of %d, a thread has %zu KiB, not %zu",
             asked, room / kibibyte, size / kibibyte);
    }
  }
}

KERNEL_CHECK("below each stack is a guard") {
  expecting("eight threads to start");
  constexpr std::size_t far = 4096 * kibibyte;
  const std::set<char*> stacks = make_neighbours(0);
  for (char* stack : stacks) {
    const std::size_t writable = writable_below(stack, far);
    expect(writable == room_below(stack, stacks, far),
           "there is no guard below a stack: an overflow would run on into another thread's");
    expect(writable < far, "there is no guard in the 4 MiB below the top of a 128 KiB stack");
    expect(is_mapped(stack - writable - 1),
           "there is no guard below a stack, only a gap that the next mmap could fill");
  }
}

KERNEL_CHECK("an ended thread's stack is freed or used again") {
  expecting("1,000 threads to come and go, five at a time");
  std::set<char*> stacks;
  for (int round = 0; round < 200; ++round) {
    for (int i = 0; i < 5; ++i) spawn([&] { stacks.insert(stack_here()); });
    let_others_run();
  }
  expect(!stacks.empty(), "none of the threads ran");
  expect_given_back(stacks, "that ended one straight after another");
}

KERNEL_CHECK("main may end first, and the last thread ends the program") {
  spawn([] {
    let_others_run();
    note('a');
  });
  end_main_and_expect("a");
}

KERNEL_CHECK("seeded programs that exit run in Weft's order") { run_random_programs(2, 4); }
