// A wrong copy would crash a real thread and leave no clue. So the first checks call the
// functions on a stack that holds only a pattern, and then compare the bytes.
#include <malloc.h>

#include <algorithm>

#include <check_threads.hpp>
#include <weft/coro/shared_stacks.cpp>  // NOLINT(bugprone-suspicious-include): they are private

using namespace check;
using namespace weft;

namespace {

constexpr int margin = 256, stack_bytes = 8192;
constexpr std::byte scribble{0xff};
alignas(16) std::byte memory[margin + stack_bytes + margin];
std::byte* const top = memory + margin + stack_bytes;
SharedStack stack = {{.low = memory + margin, .high = top, .size = stack_bytes}};

std::byte pattern(const Thread& thread, const std::byte* place) {
  return static_cast<std::byte>((place - memory + thread.id * 7) % 251 + 1);
}

SharedThread& new_thread() {
  static SharedThread threads[8];
  static int count = 0;
  SharedThread& thread = threads[count++];
  thread.id = 100 + count;
  thread.stack = &stack;
  return thread;
}

// As if the thread had run, and stopped with `live` bytes in use.
void stop(SharedThread& thread, int live) {
  for (std::byte& each : memory) each = pattern(thread, &each);
  thread.context.stack_pointer = top - live;
}

void stop_and_copy(SharedThread& thread, int live) {
  stop(thread, live);
  expecting("copy_out saves the frames in a buffer that holds them all");
  static SharedThread* stopped;
  stopped = &thread;
  if (const Crash* crash = crash_of([] { copy_out(*stopped); })) {
    if (thread.saved || crash->unmapped_address.value_or(stack_bytes) >= stack_bytes)
      fail_by(*crash);
    point_at(*crash);
    fail(
        "copy_out uses a null pointer, and `thread.saved` is still null: a thread has no buffer "
        "until resize_buffer makes one, so that comes before the copy");
  }
  for (const std::byte& each : memory) {
    expect(each == pattern(thread, &each), "copy_out changed the stack; it should only read it");
  }
}

void bring_back(SharedThread& thread, int live) {
  std::fill(std::begin(memory), std::end(memory), scribble);  // another thread has run there
  expecting("copy_in puts the saved frames back");
  copy_in(thread);
  std::byte* const bottom = top - live;
  expect(thread.context.stack_pointer == bottom, "the thread's stack pointer was changed");

  const auto intact = [&](const std::byte& each) { return each == pattern(thread, &each); };
  const auto written = [](std::byte each) { return each != scribble; };
  const bool any_written = std::any_of(std::begin(memory), std::end(memory), written);
  expect(
      any_written || thread.capacity == 0 || !thread.saved || written(*thread.saved),
      "copy_in copies the wrong way, from the stack into the buffer: the destination comes first");
  expect(any_written, "nothing was copied back");
  const std::size_t reach = std::find(top, std::end(memory), scribble) - bottom;
  expect(!written(*top) || reach != thread.capacity,
         "copy_in writes above the top of the stack: it copies all `capacity` bytes of the buffer, "
         "but only %d are in use",
         live);
  expect(std::none_of(top, std::end(memory), written), "copy_in writes above the top of the stack");
  expect(std::any_of(bottom, top, written), "the frames came back to another address");
  const auto good = std::count_if(bottom, top, intact);
  expect(good > live / 8, "the bytes that came back are not the ones that the thread left");
  int lost_top = 0, lost_bottom = 0;
  while (!intact(top[-1 - lost_top])) ++lost_top;
  while (!intact(bottom[lost_bottom])) ++lost_bottom;
  expect(lost_top == 0, "the top %d bytes were not copied", lost_top);
  expect(lost_bottom == 0, "the %d bytes at the stack pointer, saved registers, were not copied",
         lost_bottom);
  expect(good == live, "%td bytes in the middle were not copied", live - good);
  expect(std::none_of(memory, bottom, written),
         "bytes below the stack pointer are copied too; only %d are in use", live);
}

bool holds_frames_of(const SharedThread& thread) {
  for (const std::byte& each : live_bytes(thread)) {
    if (each != pattern(thread, &each)) return false;
  }
  return true;
}

void move_in(SharedThread& thread, const char* when) {
  expecting("replace_occupant returns when %s", when);
  const bool was_occupied = stack.occupant != nullptr;
  replace_occupant(thread);
  expect(stack.occupant || !was_occupied,
         "afterwards the stack's `occupant` is null: evict clears it, so set it after that");
  expect(stack.occupant == &thread, "afterwards the stack's `occupant` is not `next`");
}

int depth_sum(int depth) {
  volatile int local[16] = {depth};
  yield();
  return (depth == 0 ? 0 : depth_sum(depth - 1)) + local[0];
}

}  // namespace

CHECK("a thread's frames come back as they were") {
  SharedThread& thread = new_thread();
  stop_and_copy(thread, 512);
  bring_back(thread, 512);
}

CHECK("each thread has its own copy") {
  SharedThread& first = new_thread();
  SharedThread& second = new_thread();
  stop_and_copy(first, 512);
  stop_and_copy(second, 512);
  copy_in(first);
  expect(top[-1] != pattern(second, top - 1), "two threads share one buffer");
  bring_back(first, 512);
  bring_back(second, 512);
}

CHECK("a buffer that is too small is replaced before the copy") {
  mallopt(M_PERTURB, 0x55);  // so that a new buffer never holds what an old one did
  SharedThread& thread = new_thread();
  resize_buffer(thread, stack_bytes);  // more than it admits to, so that an overrun does no harm
  thread.capacity = 512;
  stop_and_copy(thread, 528);
  const bool replaced = thread.saved && thread.capacity > 512;
  const bool is_empty =
      replaced && std::equal(thread.saved + 1, thread.saved + thread.capacity, thread.saved);
  std::fill(std::begin(memory), std::end(memory), scribble);
  expecting("copy_in puts the saved frames back");
  copy_in(thread);
  expect(
      !is_empty || holds_frames_of(thread),
      "copy_out leaves an empty buffer when the stack has grown: resize_buffer keeps nothing, so "
      "copy after it");
}

CHECK("the buffer grows with the stack") {
  SharedThread& thread = new_thread();
  for (const int live : {512, 528, 4096}) {
    stop_and_copy(thread, live);
    expect(thread.capacity == 0 || thread.capacity >= static_cast<std::size_t>(live),
           "%d bytes were copied into a buffer for %zu", live, thread.capacity);
    bring_back(thread, live);
  }
}

CHECK("a stack that has shrunk is copied at its new size") {
  SharedThread& thread = new_thread();
  stop_and_copy(thread, 512);
  bring_back(thread, 512);
  stop_and_copy(thread, 384);
  bring_back(thread, 384);
}

CHECK("a thread comes back to an empty stack") {
  SharedThread& thread = new_thread();
  stop_and_copy(thread, 512);
  std::fill(std::begin(memory), std::end(memory), scribble);
  move_in(thread, "the stack has no occupant");
  expect(holds_frames_of(thread), "a thread that has run before does not get its frames back");
}

CHECK("a new thread gets a first frame") {
  SharedThread& thread = new_thread();
  move_in(thread, "`next` has never run, and has no frames to copy in");
  expect(thread.has_frames(), "a thread that has never run is not given a first frame");
}

CHECK("the occupant is saved before it is overwritten") {
  SharedThread& first = new_thread();
  SharedThread& second = new_thread();
  stop_and_copy(first, 512);
  stop(second, 768);
  stack.occupant = &second;
  move_in(first, "the stack has an occupant");
  if (!holds_frames_of(first)) {
    std::fill(memory, top, scribble);
    copy_in(first);
    expect(top[-1] != pattern(second, top - 1),
           "the newcomer's copy is overwritten with the occupant's frames: it is the occupant that "
           "must be evicted, not `next`");
    fail("the newcomer's frames are not on the stack");
  }
  std::fill(memory, top, scribble);
  expecting("the occupant's frames were saved, and can be copied back");
  copy_in(second);
  expect(top[-1] != pattern(first, top - 1),
         "the occupant is saved only after the newcomer's frames have overwritten its own");
  expect(holds_frames_of(second), "the occupant's frames were not saved");
}

CHECK("the occupant is saved for a new thread too") {
  SharedThread& old = new_thread();
  stop(old, 512);
  stack.occupant = &old;
  move_in(new_thread(), "a new thread takes an occupied stack");
  expecting("the occupant's frames were saved, and can be copied back");
  copy_in(old);
  expect(holds_frames_of(old),
         "the occupant's frames were not saved before a first frame was made");
}

CHECK("real threads take turns on one stack") {
  const SharedStacks stacks(1);
  for (const char* name : {"A", "B", "C"}) {
    start(name, [] { note(depth_sum(20) == 210 ? '+' : '-'); }, {.shared = stacks});
  }
  expecting("each thread goes on after its frames are copied back");
  while (!scheduler.run_queue.empty()) yield();
  expect(noted("+++"), "a thread's locals changed while it was evicted");
}
