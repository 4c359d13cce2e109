// A wrong copy would crash a real thread and leave no clue. So the first checks call the
// functions on a stack that holds only a pattern, and then compare the bytes.
#include <malloc.h>

#include <algorithm>

#include <check_threads.hpp>
#include <weft/coro/shared_stacks.cpp>  // NOLINT(bugprone-suspicious-include): they are private

using namespace check;
using namespace weft;

namespace {

constexpr int margin = 1024, stack_bytes = 8192;
constexpr std::byte scribble{0xff};
alignas(16) std::byte memory[margin + stack_bytes + margin];
std::byte* const top = memory + margin + stack_bytes;
SharedStack stack = {{.low = memory + margin, .high = top, .size = stack_bytes}};

std::byte pattern(const Thread& thread, const std::byte* place) {
  const std::uint64_t number = (place - memory + 1) * (thread.id * 2 + 1) * 0x9e3779b97f4a7c15;
  return static_cast<std::byte>((number ^ number >> 29) * 0xbf58476d1ce4e5b9 % 251 + 1);
}

SharedThread& new_thread() {
  static SharedThread threads[8];
  static int count = 0;
  SharedThread& thread = threads[count++];
  thread.id = 100 + count;
  thread.stack = &stack;
  store_float_mode(thread.first_float_mode);
  return thread;
}

// As if the thread had run, and stopped with `live` bytes in use.
void stop(SharedThread& thread, int live) {
  for (std::byte& each : memory) each = pattern(thread, &each);
  if (!thread.has_frames() && !thread.saved) thread.capacity = 0;  // as make_first_frame leaves it
  thread.context.stack_pointer = top - live;
}

constexpr const char* in_use = "the bytes in use are those from the stack pointer up to `high`";

// Where on the stack the thread had these 16 bytes, or null.
const std::byte* origin_of(const SharedThread& thread, const std::byte* bytes) {
  for (const std::byte* place = memory; place + 16 <= std::end(memory); ++place) {
    int same = 0;
    while (same < 16 && bytes[same] == pattern(thread, place + same)) ++same;
    if (same == 16) return place;
  }
  return nullptr;
}

// The frames did not come back. If the copy is in `thread.saved`, that says whether it was made
// right.
void check_buffer(const SharedThread& thread, int live) {
  if (!thread.saved) return;
  const std::byte* bottom = top - live;

  const std::byte* origin = origin_of(thread, thread.saved);
  expect(origin != stack.low,
         "copy_out copies from the stack's `low` end, but a stack grows down: %s", in_use);
  expect(!origin || origin == bottom, "copy_out begins its copy %td bytes %s the stack pointer: %s",
         std::abs(origin - bottom), origin < bottom ? "below" : "above", in_use);
  int good = 0;
  while (good < live && thread.saved[good] == pattern(thread, bottom + good)) ++good;
  expect(good > 1,
         "copy_out leaves a buffer that does not hold the frames: it must copy them into "
         "`thread.saved` every time, and after any resize_buffer, which keeps nothing");
  expect(good == live, "copy_out saves only the first %d of %d bytes, so the top %d are lost: %s",
         good, live, live - good, in_use);
}

void stop_and_copy(SharedThread& thread, int live) {
  stop(thread, live);
  expecting("copy_out saves the frames in a buffer that holds them all");
  static SharedThread* stopped;
  stopped = &thread;
  if_it_ends_in(Trouble::overflow,
                "copy_out overflows its own stack, which has no room for a copy of the frames, or "
                "for endless calls");
  on_trouble([](Trouble trouble) {
    expect(trouble != Trouble::null_pointer || stopped->saved,
           "copy_out uses a null pointer, and `thread.saved` is still null: a thread has no buffer "
           "until resize_buffer makes one, so that comes before the copy, whenever the frames need "
           "more than `capacity`");
    expect(trouble != Trouble::abort || stopped->saved,
           "copy_out aborts before it has a buffer: it needs one for just the bytes from the stack "
           "pointer up to `high`");
  });
  copy_out(thread);
  on_trouble(nullptr);
  expect(thread.context.stack_pointer == top - live,
         "copy_out changes the thread's stack pointer, but the frames must come back to where they "
         "were");
  for (const std::byte& each : memory) {
    expect(each == pattern(thread, &each),
           "copy_out writes to the stack, which it should only read: it copies from there into the "
           "buffer, and nowhere else");
  }
  if (!thread.saved) return;
  expect(thread.saved < memory || thread.saved >= std::end(memory),
         "copy_out makes `thread.saved` point into the shared stack itself, which the next thread "
         "overwrites: the bytes must be copied into a buffer");
  const auto capacity = static_cast<std::ptrdiff_t>(thread.capacity);
  expect(capacity == 0 || capacity >= live,
         "copy_out has %d bytes to save, but leaves a buffer for %td: %s, and any buffer whose "
         "`capacity` is less must be replaced by one that holds them all",
         live, capacity, in_use);
  expect(capacity < live + 16 || origin_of(thread, thread.saved + live) != top,
         "copy_out copies on past the top of the stack, where there may be a guard: it must copy "
         "just the bytes from the stack pointer up to `high`, whatever `low` and `capacity` are");
}

void bring_back(SharedThread& thread, int live) {
  std::fill(std::begin(memory), std::end(memory), scribble);  // another thread has run there
  const std::byte* buffer = thread.saved;
  const bool buffer_was_right = buffer && origin_of(thread, buffer);
  expecting("copy_in copies the saved frames to the stack pointer, and no further than `high`");
  copy_in(thread);
  std::byte* const bottom = top - live;
  expect(thread.context.stack_pointer == bottom,
         "copy_in changes the thread's stack pointer: the frames must go back to where it points, "
         "since they hold addresses of one another");

  const auto intact = [&](const std::byte& each) { return each == pattern(thread, &each); };
  const auto written = [](std::byte each) { return each != scribble; };
  const std::byte* first = std::find_if(std::begin(memory), std::end(memory), written);
  const std::ptrdiff_t size = std::count_if(std::begin(memory), std::end(memory), written);
  if (first == bottom && size == live && std::all_of(bottom, top, intact)) {
    return expect(!buffer_was_right || buffer != thread.saved || origin_of(thread, buffer),
                  "copy_in frees or overwrites the buffer, but `thread.saved` still points to it, "
                  "and the next copy_out will use it");
  }

  expect(
      size > 0 || thread.capacity == 0 || !thread.saved || written(*thread.saved),
      "copy_in copies the wrong way, from the stack into the buffer: the destination comes first");
  expect(first != stack.low || !intact(*first) || !intact(first[1]),
         "bytes below the stack pointer are copied too, from `low` up, but only %d are in use: %s",
         live, in_use);
  check_buffer(thread, live);
  const char* culprit =
      thread.saved ? "copy_out has saved the frames, but copy_in" : "after copy_out, copy_in";
  expect(size > 0, "%s puts nothing back: %s, and all must be copied out and in", culprit, in_use);
  expect(first != bottom || !written(*top) || size > live + margin - 16 ||
             thread.capacity == static_cast<std::size_t>(live) ||
             first + thread.capacity != std::find(top, std::end(memory), scribble),
         "copy_in writes above the top of the stack: it copies all `capacity` bytes of the buffer, "
         "but only %d are in use",
         live);
  const std::byte* origin = size >= 16 ? origin_of(thread, first) : nullptr;
  expect(!origin || origin == first,
         "%s leaves them at another address, %td bytes too %s, so a copy's source or its "
         "destination is off by that much: they hold addresses of one another, so each must be "
         "where it was",
         culprit, std::abs(first - origin), first < origin ? "low" : "high");
  expect(!written(*top), "%s writes above the top of the stack: %s, and `high` itself is not one",
         culprit, in_use);
  expect(first >= bottom, "%s writes %td bytes below the stack pointer: %s", culprit,
         bottom - first, in_use);
  expect(first == bottom,
         "the %td bytes at the stack pointer, saved registers, were not copied: %s", first - bottom,
         in_use);
  expect(written(top[-1]),
         "%s puts back only %td of %d bytes, and the top %td bytes were not copied: %s", culprit,
         size, live, live - size, in_use);
  fail(
      "%s puts back other bytes than the thread left: it must copy from the start of this thread's "
      "latest copy",
      culprit);
}

bool holds_frames_of(const SharedThread& thread) {
  for (const std::byte& each : live_bytes(thread)) {
    if (each != pattern(thread, &each)) return false;
  }
  return true;
}

void move_in(SharedThread& thread, const char* when) {
  expecting("replace_occupant returns when %s", when);
  const SharedThread* old = stack.occupant;
  const void* stack_pointer = thread.context.stack_pointer;
  if (!stack_pointer) {
    const char* cause =
        "replace_occupant crashes or aborts for a thread that has never run: that has no frames to "
        "copy, and must be given a first frame, after any occupant has been evicted";
    for (const Trouble trouble : {Trouble::null_pointer, Trouble::crash, Trouble::abort})
      if_it_ends_in(trouble, cause);
  } else if (!old) {
    if_it_ends_in(Trouble::null_pointer,
                  "replace_occupant uses a null pointer when the stack has no occupant: `occupant` "
                  "is null then, and there is nobody to evict");
  }
  const std::vector<std::byte> before(std::begin(memory), std::end(memory));
  replace_occupant(thread);
  expect(!stack_pointer || thread.context.stack_pointer == stack_pointer,
         "replace_occupant changes the stack pointer of a thread that has run before: such a "
         "thread must get its own frames back, by copy_in, and no first frame");
  expect(stack.occupant,
         "afterwards the stack's `occupant` is null, not `next`, so nobody would save its frames: "
         "the stack itself must name `next` when replace_occupant returns, and evict clears it");
  expect(stack.occupant == &thread,
         "afterwards the stack's `occupant` is not `next`, but the old one still: the stack itself "
         "must name `next` when replace_occupant returns");
  if (!stack_pointer) return;
  auto* const bottom = static_cast<std::byte*>(thread.context.stack_pointer);
  expect(std::equal(memory, bottom, before.begin()) &&
             std::equal(top, std::end(memory), before.end() - margin),
         "replace_occupant writes outside the frames of `next`: only the bytes from its stack "
         "pointer up to `high` may change");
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

CHECK("a thread can be copied out again") {
  SharedThread& thread = new_thread();
  stop_and_copy(thread, 512);
  bring_back(thread, 512);
  rule(
      "the first copy out and in passed. The second must save the frames as they are now, and if "
      "copy_in lets go of the buffer, `saved` and `capacity` must both say so");
  ++thread.id;  // so that its frames are others
  stop_and_copy(thread, 512);
  bring_back(thread, 512);
}

CHECK("frames are not a string") {
  SharedThread& thread = new_thread();
  stop(thread, 512);
  top[-256] = std::byte{0};
  copy_out(thread);
  std::fill(std::begin(memory), std::end(memory), scribble);
  copy_in(thread);
  expect(top[-256] == std::byte{0} && top[-1] == pattern(thread, top - 1),
         "frames that hold a zero byte do not come back whole: every byte must be copied, whatever "
         "its value, as by memcpy");
}

CHECK("each thread has its own copy") {
  SharedThread& first = new_thread();
  SharedThread& second = new_thread();
  stop_and_copy(first, 512);
  stop_and_copy(second, 512);
  std::fill(std::begin(memory), std::end(memory), scribble);
  copy_in(first);
  expect(!holds_frames_of(second),
         "two threads share one buffer, so one gets back the other's frames: each needs its own, "
         "such as `thread.saved`");
  expect(holds_frames_of(first),
         "a thread's frames do not come back once another has been copied out: each needs its own "
         "buffer, such as `thread.saved`");
  bring_back(second, 512);
}

CHECK("each thread's copy has its own size") {
  SharedThread &small = new_thread(), &large = new_thread();
  stop_and_copy(small, 256);
  stop_and_copy(large, 384);
  rule(
      "the size of a copy belongs to its thread, and follows from that thread's stack pointer; "
      "threads of one size passed");
  bring_back(small, 256);
}

CHECK("a buffer that is too small is replaced before the copy") {
  mallopt(M_PERTURB, 0x55);  // so that a new buffer never holds what an old one did
  SharedThread& thread = new_thread();
  stop_and_copy(thread, 512);
  if (!thread.saved) return;           // it keeps its copies elsewhere
  resize_buffer(thread, stack_bytes);  // more than it admits to, so that an overrun does no harm
  thread.capacity = 512;
  stop_and_copy(thread, 528);
  const bool replaced = thread.saved && thread.capacity > 512;
  const bool is_empty =
      replaced && std::equal(thread.saved + 1, thread.saved + thread.capacity, thread.saved);
  std::fill(std::begin(memory), std::end(memory), scribble);
  expecting("copy_in puts the saved frames back");
  copy_in(thread);
  expect(!is_empty || holds_frames_of(thread),
         "copy_out leaves an empty buffer when the stack has grown: resize_buffer keeps nothing, "
         "and the new buffer must get the frames");
}

CHECK("the buffer grows with the stack") {
  SharedThread& thread = new_thread();
  for (const int live : {512, 528, 4096}) {
    stop_and_copy(thread, live);

    bring_back(thread, live);
  }
}

CHECK("a stack that has shrunk is copied at its new size") {
  SharedThread& thread = new_thread();
  stop_and_copy(thread, 512);
  bring_back(thread, 512);
  rule(
      "the buffer may be larger than a copy, which is of the bytes in use now, and must be read "
      "from where it was written");
  stop_and_copy(thread, 384);
  bring_back(thread, 384);
}

CHECK("a stack may shrink to one frame, and grow until it is full") {
  mallopt(M_PERTURB, 0x55);
  SharedThread& thread = new_thread();
  rule(
      "small changes of size passed. Each copy must be whole, however far the stack has shrunk or "
      "grown");
  for (const int live : {4096, 64, 4096, 1536, 2048, 768, stack_bytes, 1024, 80}) {
    ++thread.id;  // so that its frames are others
    stop_and_copy(thread, live);
    bring_back(thread, live);
  }
}

CHECK("a thread comes back to an empty stack") {
  SharedThread& thread = new_thread();
  stop_and_copy(thread, 512);
  std::fill(std::begin(memory), std::end(memory), scribble);
  move_in(thread, "the stack has no occupant");
  expect(
      holds_frames_of(thread),
      "a thread that has run before does not get its frames back when the stack has no occupant: "
      "`next`'s own saved frames must be copied in, unharmed, whether or not anyone is evicted");
}

CHECK("a new thread gets a first frame") {
  SharedThread& thread = new_thread();
  move_in(thread, "`next` has never run, and has no frames to copy in");
  expect(thread.has_frames(),
         "a thread that has never run is not given a first frame: if its stack pointer is null, "
         "replace_occupant must call make_first_frame");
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
    expect(origin_of(second, top - 16) == nullptr,
           "the newcomer's copy is overwritten with the occupant's frames: it is the occupant that "
           "must be evicted, not `next`");
    fail(
        "the newcomer's frames are not put back when the stack has an occupant: after that one is "
        "evicted, `next`'s own saved frames must be copied in");
  }
  std::fill(memory, top, scribble);
  expecting("the occupant's frames were saved, and can be copied back");
  const char* not_saved =
      "the occupant's frames were not saved: replace_occupant must evict it before the newcomer's "
      "overwrite them";
  if_it_ends_in(Trouble::null_pointer, not_saved);
  copy_in(second);
  expect(origin_of(first, top - 16) == nullptr,
         "the occupant is saved only after the newcomer's frames have overwritten its own: evict "
         "comes before copy_in");
  expect(holds_frames_of(second), "%s", not_saved);
}

CHECK("the occupant is saved for a new thread too") {
  SharedThread& old = new_thread();
  stop(old, 512);
  stack.occupant = &old;
  move_in(new_thread(), "a new thread takes an occupied stack");
  expecting("the occupant's frames were saved, and can be copied back");
  const char* not_saved =
      "the occupant's frames were not saved before a first frame was made: that overwrites them "
      "too, so evict comes first for a new thread as well";
  if_it_ends_in(Trouble::null_pointer, not_saved);
  copy_in(old);
  expect(holds_frames_of(old), "%s", not_saved);
}

CHECK("an occupant that has ended is evicted, but not copied") {
  SharedThread& old = new_thread();
  stop(old, 512);
  old.state = State::zombie;
  stack.occupant = &old;
  move_in(new_thread(), "the occupant has ended");
  expect(
      !old.saved,
      "replace_occupant copies out an occupant that has ended: it must go through evict, which "
      "skips that one and guards against a wait on the shared stack, and not call copy_out itself");
}

CHECK("each change of occupant is judged afresh") {
  rule(
      "each of these changes passed by itself. Who the occupant is, and whether `next` has run, "
      "must be looked up at every call");
  SharedThread &first = new_thread(), &second = new_thread();
  move_in(first, "a new thread takes an empty stack");
  stop(first, 512);
  move_in(second, "a new thread takes an occupied stack");
  stop(second, 256);
  move_in(first, "a thread comes back");
  expect(holds_frames_of(first),
         "a thread does not get its frames back at the third change of occupant");
}

CHECK("an occupant is evicted every time, whatever its state") {
  SharedThread *old = &new_thread(), *next = &new_thread();
  stop_and_copy(*next, 512);
  stack.occupant = old;
  for (const State state : {State::parked, State::runnable, State::parked, State::zombie}) {
    old->id += 10;  // so that its frames are others
    stop(*old, 512);
    old->state = state;
    move_in(*next, "two threads take turns");
    expect(
        holds_frames_of(*next),
        "a thread does not get back the frames that it last stopped with: every occupant must "
        "be evicted, parked or runnable, even if it has been before, and every newcomer that has "
        "run copied in, even if the occupant has ended");
    std::swap(old, next);
  }
}

CHECK("each stack has its own occupant") {
  static SharedStack other = stack;  // the same memory will do
  SharedThread &first = new_thread(), &second = new_thread(), &stranger = new_thread();
  stranger.stack = &other;
  rule("there may be many stacks. Only `next.home()`, and its own occupant, are concerned");
  move_in(first, "a new thread takes an empty stack");
  replace_occupant(stranger);
  expect(
      other.occupant == &stranger && stack.occupant == &first,
      "after a thread has moved into a second stack, the two do not each name their own occupant");
  move_in(second, "a new thread takes an occupied stack");
  expect(other.occupant == &stranger, "replace_occupant evicts the occupant of another stack");
}

CHECK("real threads take turns on one stack") {
  const SharedStacks stacks(1);
  for (const char* name : {"A", "B", "C"}) {
    start(name, [] { note(depth_sum(20) == 210 ? '+' : '-'); }, {.shared = stacks});
  }
  expecting("each thread goes on after its frames are copied back");
  while (!scheduler.run_queue.empty()) yield();
  expect(noted("+++"),
         "a thread's locals changed while it was evicted: each eviction must save all its frames "
         "as they are then");
}

CHECK("frames may fill much of a large stack") {
  rule(
      "small frames passed. A copy must hold all the bytes in use, however many: here over 65,536");
  const SharedStacks stacks(1);
  const auto keep_much = [] {
    const int own = static_cast<int>(this_thread().id);
    volatile int local[17'000];
    for (volatile int& each : local) each = own;
    yield();
    for (const volatile int& each : local)
      expect(each == own, "a thread's locals changed while it was evicted");
  };
  for (const char* name : {"A", "B"}) start(name, keep_much, {.shared = stacks});
  while (!scheduler.run_queue.empty()) yield();
}
