#include <cstdlib>
#include <cstring>

#include <check.hpp>
#include <weft/sched/lifecycle.hpp>

using namespace check;
using namespace weft;

namespace {

constexpr std::size_t usual = default_stack_size;

void* note_letter(void* letter) {
  note(*static_cast<const char*>(letter));
  return nullptr;
}

// Hands back to main without ending, so that a birth can be checked before exit_thread is written.
void* note_and_park(void* letter) {
  note_letter(letter);
  park();
  return nullptr;
}

void* as_argument(const char* text) { return const_cast<char*>(text); }

Thread& thread_of(const Result<Thread*>& thread, const char* maker) {
  expect(bool(thread), "%s fails with \"%s\", although a stack is to be had", maker,
         thread.error().message().c_str());
  expect(*thread != nullptr, "%s returns neither a thread nor an error", maker);
  return **thread;
}

Thread& make(void* (*entry)(void*), const char* letter, std::size_t size = usual) {
  expecting("make_thread returns a thread");
  return thread_of(make_thread(entry, as_argument(letter), size), "make_thread");
}

Thread& create(void* (*entry)(void*), const char* letter, std::size_t size = usual) {
  expecting("create_thread returns a thread");
  return thread_of(create_thread(entry, as_argument(letter), size), "create_thread");
}

int count_all() {
  int count = 0;
  for (auto each = scheduler.all.begin(); each != scheduler.all.end() && count < 1000; ++each) {
    ++count;
  }
  return count;
}

// Takes stacks out of the pool to look at them, and puts them back in the same order.
bool in_pool(const Stack* stack) {
  Stack* taken[16];
  bool found = false;
  for (Stack*& each : taken) {
    each = *acquire_stack(usual);
    found |= each == stack;
  }
  for (int i = 15; i >= 0; --i) release_stack(*taken[i]);
  return found;
}

void check_layout(const Thread& thread, std::size_t size) {
  if (!thread.stack) fail("the record's `stack` is not set");
  const Stack& stack = *thread.stack;
  const auto* record = reinterpret_cast<const std::byte*>(&thread);
  const auto* frame = static_cast<const std::byte*>(thread.context.stack_pointer);
  expect(record != stack.high, "the record starts at `high`, so it lies above its stack");
  expect(stack.contains(record), "the record is not on the thread's stack");
  expect(record + sizeof thread <= stack.high, "the record sticks out above the stack");
  expect(stack.high - record < 1024, "the record is %td bytes below the top of its stack",
         stack.high - record);
  expect(frame != nullptr, "the record's `context` is not set, so it has no first frame");
  expect(stack.contains(frame), "the first frame is not on the thread's stack");
  const std::byte* top = frame + sizeof(SavedFrame);
  expect(top <= record, "the frames begin above the start of the record, and will overwrite it");
  const std::size_t excess = reinterpret_cast<std::uintptr_t>(top) % 16;
  expect(excess == 0, "the top of the first frame is misaligned by %zu", excess);
  expect(
      stack.size >= size,
      "the stack has %zu bytes, but %zu were asked for: `stack_size` does not reach acquire_stack",
      stack.size, size);
  expect(top >= stack.low + size, "the stack has room for %td bytes, but %zu were asked for",
         top - stack.low, size);
}

void let_them_end() {
  expecting("a thread ends by making itself a zombie and running the next");
  yield();
}

}  // namespace

CHECK("make_thread puts a record and a first frame on a stack") {
  this_thread();
  const Thread& thread = make(note_letter, "A");
  check_layout(thread, usual);
  const auto& frame = *static_cast<const SavedFrame*>(thread.context.stack_pointer);
  expect(frame.function == thread_main, "the first frame does not call thread_main");
  expect(frame.argument == &thread, "the first frame does not pass the record to thread_main");
  check_layout(make(note_letter, "B", 8 * usual), 8 * usual);
}

CHECK("a used stack gets a fresh record") {
  this_thread();
  Stack& used = **acquire_stack(usual);
  std::memset(used.high - 2048, 1, 2048);
  release_stack(used);
  const Thread& thread = make(note_letter, "A");
  expect(!thread.kept && !thread.interrupted && !thread.waiting_in && !thread.attachments.first,
         "the record still holds what was on the used stack: it is not given its starting values");
}

CHECK("make_thread fills in the record, and puts it in no list") {
  this_thread();
  scheduler.detour = [](Thread&, Thread&) {};
  const char* letter = "A";
  const Thread& thread = make(note_letter, letter);
  expect(thread.entry == note_letter, "the record's `entry` is not the one that was given");
  expect(thread.argument == letter, "the record's `argument` is not the one that was given");
  expect(thread.scheduler_id == scheduler.id, "the record's `scheduler_id` is not its scheduler's");
  expect(thread.detour == scheduler.detour, "the record's `detour` is not the scheduler's");
  expect(scheduler.run_queue.empty(),
         "make_thread queues the thread, which is create_thread's job");
  expect(count_all() == 1 && thread.id == 0,
         "make_thread admits the thread, which is create_thread's job");
  expect(thread.state == State::parked, "a thread that is in no queue yet must be State::parked");
}

CHECK("make_thread can be the first call to Weft") {
  const Thread& thread = make(note_letter, "A");
  expect(scheduler.current != nullptr, "make_thread does not start the scheduler");
  expect(thread.scheduler_id == scheduler.id,
         "the scheduler's id is copied before the scheduler has started");
}

CHECK("dispose gives the stack back") {
  Thread& thread = make(note_letter, "A");
  const Stack* stack = thread.stack;
  expect(!in_pool(stack), "the stack of a new thread is in the pool already");
  if (!thread.dispose) fail("the record's `dispose` is not set");
  expecting("dispose gives the stack back to the pool");
  thread.dispose(thread);
  expect(in_pool(stack), "`dispose` does not give the thread's stack back to the pool");
}

CHECK("create_thread queues a thread, and its caller goes on") {
  const Thread& first = create(note_and_park, "A");
  expect(noted(""), "create_thread ran the thread at once; it should only queue it");
  expect(first.id != 0, "the new thread has no id: it was not admitted");
  expect(first.id == primordial_id + 1 && count_all() == 2,
         "expected thread 2, and 2 threads in scheduler.all; got thread %d, and %d",
         static_cast<int>(first.id), count_all());
  expect(scheduler.run_queue.first == &first, "the new thread is not in the run queue");
  expect(first.state == State::runnable, "the new thread is queued, but is not State::runnable");
  const Thread& second = create(note_and_park, "B", 8 * usual);
  expect(scheduler.run_queue.first != &second, "the new thread went to the front of the run queue");
  check_layout(second, 8 * usual);
  expecting("each new thread runs its function");
  yield();
  expect(noted("AB"), "two new threads ran as \"%s\" instead of \"AB\"", notes());
}

CHECK("with no stack to be had, the error is returned") {
  create(note_and_park, "A");
  expecting("make_thread returns the error of acquire_stack");
  const int made = make_thread(note_letter, nullptr, max_stack_size + 1).error().code;
  expect(made == EINVAL, "acquire_stack fails with error %d, but make_thread gives %d", EINVAL,
         made);
  expecting("create_thread returns the error of make_thread");
  const int created = create_thread(note_letter, nullptr, max_stack_size + 1).error().code;
  expect(created == EINVAL, "make_thread fails with error %d, but create_thread gives %d", EINVAL,
         created);
  expect(count_all() == 2 && scheduler.last_id == 2, "a thread that could not be made is counted");
}

CHECK("an ended thread is a zombie, and waits to be freed") {
  const Thread& thread = create(note_letter, "A");
  const Stack* stack = thread.stack;
  let_them_end();
  expect(!in_pool(stack), "the thread gave its stack back while it was still standing on it");
  expect(thread.state != State::runnable,
         "a thread that has ended is runnable again, as after a yield: it must switch away without "
         "joining the run queue");
  expect(thread.state == State::zombie, "a thread that has ended is not State::zombie");
  expect(scheduler.ended == &thread, "the ended thread is not left in scheduler.ended");
  expect(count_all() == 1, "the ended thread is still in scheduler.all");
}

CHECK("the next thread to end frees it") {
  const Stack* first = create(note_letter, "A").stack;
  const Thread& second = create(note_letter, "B");
  let_them_end();
  expect(in_pool(first) || scheduler.ended != &second,
         "two threads ended in a row, and the first was not freed: the second takes its place in "
         "scheduler.ended, so it must call free_ended_thread before that");
  expect(in_pool(first), "two threads ended in a row, and the first was not freed");
  expect(!in_pool(second.stack), "the second thread to end freed the stack that it stood on");
  expect(scheduler.ended == &second, "the second thread to end is not left in scheduler.ended");
}

CHECK("the next make_thread frees it, and gets its stack") {
  const Stack* stack = create(note_letter, "A").stack;
  let_them_end();
  const Thread& next = make(note_letter, "B");
  expect(!scheduler.ended || in_pool(stack) || next.stack == stack,
         "make_thread does not free the ended thread");
  expect(!scheduler.ended, "the ended thread is freed, but scheduler.ended still points to it");
  expect(!in_pool(stack), "make_thread frees the ended thread too late to use its stack");
  expect(next.stack == stack, "the ended thread's stack is neither used again nor in the pool");
}

CHECK("its attachments are told of the end, and go when it is freed") {
  struct Witness final : Attachment {
    ~Witness() override { note('f'); }
    void on_exit(void* result) override { note(*static_cast<char*>(result)); }
  };
  create([](void* letter) { return letter; }, "e").attachments.first = new Witness;
  let_them_end();
  expect(noted("e"), "expected one call of on_exit (e) and no free (f); saw \"%s\"", notes());
  make(note_letter, "A");
  expect(noted("ef"), "the ended thread is freed without its attachments");
}

CHECK("a thread that is kept is not freed") {
  Thread& thread = create(note_letter, "A");
  thread.kept = true;
  let_them_end();
  expect(thread.state == State::zombie, "a kept thread that has ended is not State::zombie");
  expect(scheduler.ended != &thread, "a kept thread is left in scheduler.ended, to be freed");
  expect(count_all() == 2, "a kept thread has left scheduler.all");
  expect(!in_pool(thread.stack), "a kept thread's stack is given back");
}

CHECK("if main exits, the program ends after its last thread") {
  create(note_letter, "A");
  create(note_letter, "B");
  on_exit(
      [](int status, void*) {
        expect(noted("AB"), "main exited, and the program ended before the other threads had run");
        expect(status == 0, "the program ends with status %d instead of 0", status);
        pass();
      },
      nullptr);
  expecting("when schedule returns to the primordial thread, exit_thread ends the program");
  exit_thread();
}
