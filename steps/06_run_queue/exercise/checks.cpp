#include <sys/resource.h>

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
  expect(bool(thread),
         "%s fails with %s, although a stack is to be had: it may fail only with the error of "
         "acquire_stack",
         maker, error_name(thread.error().code));
  expect(*thread != nullptr,
         "%s returns neither a thread nor an error, although a stack is to be had: when nothing "
         "has failed, it must return the record's address",
         maker);
  return **thread;
}

Thread& make(void* (*entry)(void*), const char* letter, std::size_t size = usual) {
  expecting("make_thread returns a thread");
  if (!scheduler.current) {
    if_it_ends_in(Trouble::null_pointer,
                  "make_thread uses a null pointer when no scheduler has started: it must call "
                  "this_thread() first, which starts one");
  }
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
    each = *acquire_stack(stack->size - stack_overhead);
    found |= each == stack;
  }
  for (int i = 15; i >= 0; --i) release_stack(*taken[i]);
  return found;
}

void check_layout(const Thread& thread, std::size_t size) {
  const auto* record = reinterpret_cast<const std::byte*>(&thread);
  const auto* frame = static_cast<const std::byte*>(thread.context.stack_pointer);
  // First, since such a frame spoils the fields that the rest go by.
  expect(frame >= record + sizeof thread || frame + sizeof(SavedFrame) <= record || !frame,
         "the frames begin above the start of the record, and will overwrite it: make_context's "
         "`top` must be the record's address");
  if (!thread.stack)
    fail(
        "the record's `stack` is not set, so nothing could give the stack back: the finished "
        "record must point at it");
  const Stack& stack = *thread.stack;
  expect(
      record != stack.high,
      "the record starts at `high`, so it lies above its stack: it must start its own size below");
  expect(stack.contains(record),
         "the record is not on the thread's stack: it must be made in place, just below `high`, "
         "and that address returned, and its `stack` must point at that same stack");
  expect(record + sizeof thread <= stack.high,
         "the record starts %td bytes below `high`, and sticks out above the stack: it needs "
         "sizeof(Thread), %zu",
         stack.high - record, sizeof thread);
  expect(stack.high - record < 1024,
         "the record is %td bytes below the top of its stack, where the frames will grow into it: "
         "it belongs just below `high`",
         stack.high - record);
  expect(frame != nullptr,
         "the record's `context` is not set, so it has no first frame: the finished record must "
         "hold what make_context returns");
  expect(stack.contains(frame),
         "the first frame is not on the thread's stack: make_context lays it out below its `top`, "
         "which must be the record's address");
  const std::byte* top = frame + sizeof(SavedFrame);
  expect(top <= record,
         "the frames begin above the start of the record, and will overwrite it: make_context's "
         "`top` must be the record's address");
  const std::size_t excess = reinterpret_cast<std::uintptr_t>(top) % 16;
  expect(excess == 0,
         "the top of the first frame is misaligned by %zu: make_context's `top` must be a multiple "
         "of 16",
         excess);
  expect(reinterpret_cast<std::uintptr_t>(record) % 16 == 0,
         "the record's address is not a multiple of 16, as `new (address) Thread` needs");
  expect(stack.size >= size,
         "the stack has %zu bytes, but %zu were asked for: each call's whole `stack_size` must "
         "reach acquire_stack",
         stack.size, size);
  expect(top >= stack.low + size,
         "the frames begin only %td bytes above `low`, but room for %zu was asked for: they must "
         "begin just below the record, on a stack of the whole `stack_size`",
         top - stack.low, size);
}

const Thread* ending = nullptr;  // the last thread to return from its function

void* note_and_end(void* letter) {
  ending = &this_thread();
  return note_letter(letter);
}

void explain_ending(Trouble trouble) {
  if (!ending || scheduler.current != ending) return;
  expect(trouble != Trouble::loop,
         "exit_thread loops, and never lets the next thread run: it must make the thread a zombie, "
         "and call schedule");
  expect(trouble != Trouble::crash || ending->state != State::zombie,
         "exit_thread crashes, or runs off its end, before it has switched away: it must run the "
         "next thread, by schedule, and never return");
  expect(ending->state != State::running || scheduler.switches < 3,
         "a thread that has ended is run again: it must become State::zombie and call schedule, "
         "without joining the run queue");
}

void let_them_end() {
  expecting("a thread ends by making itself a zombie and running the next");
  if_it_ends_in(Trouble::exit,
                "exit_thread ends the whole program while main is still alive: it must run the "
                "next thread, by schedule, and call end_program only if that returns");
  on_trouble(explain_ending);
  yield();
}

}  // namespace

CHECK("make_thread puts a record and a first frame on a stack") {
  this_thread();
  Stack& next = **acquire_stack(usual);
  release_stack(next);
  static const Thread* made;
  if (const Crash* crash = crash_of([] { made = &make(note_letter, "A"); })) {
    point_at(*crash);
    const void* address = crash->address.value_or(nullptr);
    expect(!next.guard_contains(address),
           "make_thread writes below the stack's `low`, into its guard: a stack grows down, so the "
           "record and the first frame go just below `high`");
    fail_by(*crash);
  }
  const Thread& thread = *made;
  check_layout(thread, usual);
  const auto& frame = *static_cast<const SavedFrame*>(thread.context.stack_pointer);
  expect(frame.function == thread_main,
         "the first frame does not call thread_main: only that calls exit_thread when `entry` "
         "returns, so it is the function to give make_context");
  expect(frame.argument == &thread,
         "the first frame does not pass the record to thread_main, which finds `entry` and "
         "`argument` there: make_context's argument must be the record's address");
  const Thread& second = make(note_letter, "B", 8 * usual);
  expect(&second != &thread && second.stack != thread.stack,
         "two threads are given the same record or the same stack: make_thread must keep nothing "
         "from an earlier call");
  check_layout(second, 8 * usual);
}

CHECK("a used stack gets a fresh record") {
  this_thread();
  const Thread& first = make(note_letter, "A");
  expect(!first.kept, "make_thread marks the thread as `kept`, so it would never be freed");
  const State state = first.state;
  Stack& used = *first.stack;
  std::memset(used.high - 2048, 1, 2048);
  release_stack(used);
  this_thread().interrupted = true;  // nor is anything inherited
  const Thread& thread = make(note_letter, "A");
  expect(!thread.kept && !thread.interrupted && !thread.waiting_in && !thread.attachments.first &&
             thread.id != 0x01010101 && thread.state == state,
         "on a used stack, a field that make_thread has no need to set is not as in a new record: "
         "every one must get its starting value, as `new (address) Thread` gives them");
}

CHECK("make_thread fills in the record, and puts it in no list") {
  this_thread();
  scheduler.detour = [](Thread&, Thread&) {};
  this_thread().scheduler_id = scheduler.id += 6;  // so that it is no thread's id
  const char* letter = "A";
  const Thread& thread = make(note_letter, letter);
  expect(thread.entry == note_letter,
         "make_thread does not store `entry` in the record, where thread_main looks for it");
  expect(thread.argument == letter,
         "make_thread does not store `argument` in the record, where thread_main looks for it");
  expect(thread.scheduler_id == scheduler.id,
         "the record's `scheduler_id` is not set to `scheduler.id`, so wake would take it for "
         "another OS thread's");
  expect(thread.detour == scheduler.detour,
         "the record's `detour` is not the scheduler's: it must equal `scheduler.detour`, or "
         "traces would miss every switch to this thread");
  expect(scheduler.run_queue.empty(),
         "make_thread queues the thread, which is create_thread's job");
  expect(count_all() == 1 && thread.id == 0,
         "make_thread numbers the thread or puts it in scheduler.all: admitting it is "
         "create_thread's job");
  expect(thread.state == State::parked,
         "the new record's `state` is not State::parked: that is its starting value, which it must "
         "keep until make_runnable");
}

CHECK("each record is filled in afresh") {
  rule(
      "a first call passed. Any `argument` and any small `stack_size` will do, and each record "
      "gets this call's values, and the scheduler's as they are now");
  this_thread();
  make(note_letter, "A");
  scheduler.detour = [](Thread&, Thread&) {};
  const Thread& thread = make(note_and_park, nullptr, 0);
  expect(thread.entry == note_and_park && !thread.argument && thread.detour == scheduler.detour,
         "a second record, with a null `argument`, has a wrong `entry`, `argument` or `detour`");
}

CHECK("make_thread can be the first call to Weft") {
  const Thread& thread = make(note_letter, "A");
  expect(scheduler.current != nullptr,
         "make_thread does not start the scheduler: it may be the first call to Weft, so it must "
         "call this_thread() first");
  expect(thread.scheduler_id == scheduler.id,
         "as the first call to Weft, make_thread gives the record a wrong `scheduler_id`: "
         "`scheduler.id` is valid only once this_thread() has started the scheduler");
}

CHECK("dispose gives the stack back") {
  Thread& thread = make(note_letter, "A");
  const Stack* stack = thread.stack;
  expect(!in_pool(stack),
         "make_thread gives the new thread's stack back to the pool at once: only its `dispose` "
         "may, later");
  if (!thread.dispose)
    fail(
        "the record's `dispose` is not set, so freeing the thread would call a null pointer: it "
        "must be a function that releases the thread's stack");
  make(note_letter, "B");
  expecting("dispose gives the stack back to the pool");
  rule(
      "`dispose` must call release_stack on the `stack` of the thread that it is given, which is "
      "not the running one. The record lies on that stack, so it needs no `delete`");
  thread.kept = true, thread.state = State::zombie;  // as when a join frees it
  thread.dispose(thread);
  expect(in_pool(stack), "`dispose` does not give the thread's stack back to the pool");
}

CHECK("create_thread queues a thread, and its caller goes on") {
  const char* letter = "A";
  const Thread& first = create(note_and_park, letter);
  expect(noted(""), "create_thread ran the thread at once; it should only queue it");
  expect(first.id != 0,
         "the new thread has no id: create_thread must return the thread that admit has numbered");
  expect(scheduler.last_id <= primordial_id + 1,
         "one new thread uses up two ids: a thread is admitted once, and only admit numbers it");
  expect(count_all() > 1, "the new thread has an id, but is not in scheduler.all: admit does both");
  expect(count_all() == 2,
         "the new thread is put in scheduler.all twice: admit has done that already");
  expect(scheduler.run_queue.first == &first,
         "the new thread is not in the run queue, so it would never run: create_thread must call "
         "make_runnable on it");
  expect(first.state == State::runnable,
         "the new thread is queued, but is not State::runnable: make_runnable does both");
  expect(first.entry == note_and_park && first.argument == letter,
         "create_thread does not pass its `entry` and `argument` on to make_thread");
  expect(!first.kept, "create_thread marks the thread as `kept`, so it would never be freed");
  const Thread& second = create(note_and_park, "B", 8 * usual);
  expect(scheduler.run_queue.first != &second,
         "the new thread went to the front of the run queue, but must wait its turn at the back, "
         "where make_runnable puts it");
  expect(second.stack->size >= 8 * usual,
         "create_thread does not pass its `stack_size` on to make_thread");
  expecting("each new thread runs its function");
  yield();
  expect(noted("AB"),
         "two new threads ran as \"%s\" instead of \"AB\": each must join the back of the run "
         "queue, once",
         notes());
}

CHECK("create_thread tells the trace where it was called") {
  static Site told;
  static constexpr char site = 0;
  this_thread();
  trace::enabled = true;
  trace::annotators.create = [](const Thread&, const void* given) { told = given; };
  thread_of(create_thread(note_and_park, nullptr, usual, &site), "create_thread");
  expect(told == &site,
         "the trace is not told create_thread's `site`: the thread must be admitted by admit, with "
         "that parameter");
}

CHECK("any thread can create another") {
  const auto parent = [](void*) -> void* {
    const Thread& child = create(note_and_park, "B");
    expect(scheduler.run_queue.last == &child && noted(""),
           "a thread that is not main creates another, which does not wait at the back of the run "
           "queue: that holds for every caller");
    check_layout(child, usual);
    pass();
  };
  create(parent, "A");
  yield();
  fail("create_thread lets other threads run, when its caller is not main: the caller must go on");
}

CHECK("with no stack to be had, the error is returned") {
  create(note_and_park, "A");
  expecting("make_thread returns the error of acquire_stack");
  if_it_ends_in(Trouble::null_pointer,
                "acquire_stack failed, and make_thread uses the stack all the same, which is null: "
                "a failed Result's value must not be used, and its error must be returned");
  const int made = make_thread(note_letter, nullptr, max_stack_size + 1).error().code;
  expect(made == EINVAL,
         "acquire_stack fails with EINVAL, but make_thread returns %s: it must pass on that "
         "Result's own error()",
         error_name(made));
  expecting("create_thread returns the error of make_thread");
  if_it_ends_in(Trouble::null_pointer,
                "make_thread failed, and create_thread uses the thread all the same, which is "
                "null: a failed Result's value must not be used, and its error must be returned");
  const int created = create_thread(note_letter, nullptr, max_stack_size + 1).error().code;
  expect(created == EINVAL,
         "make_thread fails with EINVAL, but create_thread returns %s: it must pass on that "
         "Result's own error()",
         error_name(created));
  expect(!create_thread(note_letter, nullptr, (std::size_t{1} << 32) + usual),
         "a `stack_size` of over 4 GiB gives a thread, not EINVAL: all the bits of that "
         "std::size_t must reach acquire_stack");
  expect(count_all() == 2 && scheduler.last_id == 2,
         "a thread that could not be made is counted, but a failure must change nothing");
}

CHECK("a lack of memory is passed on too") {
  create(note_and_park, "A");
  const rlimit no_more = {0, 0};
  if (setrlimit(RLIMIT_AS, &no_more) != 0 || acquire_stack(1 << 24)) return;  // as under qemu
  const int made = make_thread(note_letter, nullptr, 1 << 24).error().code;
  const int created = create_thread(note_letter, nullptr, 1 << 24).error().code;
  expect(made == ENOMEM && created == ENOMEM,
         "acquire_stack fails with ENOMEM, but %s returns %s: it must pass on the error that it is "
         "given",
         made == ENOMEM ? "create_thread" : "make_thread",
         error_name(made == ENOMEM ? created : made));
}

CHECK("an ended thread is a zombie, and waits to be freed") {
  const Thread& thread = create(note_and_end, "A");
  const Stack* stack = thread.stack;
  let_them_end();
  expect(!in_pool(stack),
         "the thread gave its stack back while it was still standing on it: it must wait in "
         "scheduler.ended for another to free it");
  expect(thread.state != State::runnable,
         "a thread that has ended is runnable again, as after a yield: it must switch away without "
         "joining the run queue");
  expect(thread.state == State::zombie,
         "a thread that has ended is not State::zombie, so it counts as waiting or running: it "
         "must be a zombie from before it calls schedule");
  expect(scheduler.ended == &thread,
         "the ended thread is not left in scheduler.ended, so its stack is never freed: every "
         "thread that is not `kept` must wait there");
  expect(count_all() == 1,
         "the ended thread is still in scheduler.all, which will point at a freed record: one that "
         "is not `kept` must leave that list");
}

CHECK("an end leaves the run queue as it is") {
  const auto parent = [](void*) -> void* {
    create(note_letter, "A");
    wake(scheduler.primordial);
    return nullptr;
  };
  create(parent, "");
  rule(
      "the running thread is in no queue, so exit_thread must take nothing out of the run queue, "
      "and put nothing in");
  on_trouble([](Trouble) {
    expect(scheduler.primordial.state != State::runnable || !scheduler.run_queue.empty(),
           "a thread queues two others and ends, and they are lost from the run queue");
  });
  park();
  expect(noted("A"), "a thread queues two others and ends, and the first of them is passed over");
}

CHECK("only the thread that ends leaves the list") {
  const Thread& older = create(note_and_park, "A");
  create(note_letter, "B");
  const Thread& younger = create(note_and_park, "C");
  let_them_end();
  expect(count_all() == 3 && scheduler.all.first == &this_thread() &&
             older.in_all.next == &younger && scheduler.all.last == &younger,
         "one of several threads has ended, and scheduler.all does not hold just the others: "
         "exit_thread must take out the running thread, and no other");
}

CHECK("the next thread to end frees it") {
  const Stack* first = create(note_letter, "A").stack;
  const Thread& second = create(note_letter, "B");
  let_them_end();
  expect(in_pool(first) || scheduler.ended != &second,
         "two threads ended in a row, and the first was not freed: the second takes its place in "
         "scheduler.ended, so it must call free_ended_thread before that");
  expect(in_pool(first),
         "two threads ended in a row, and the first was not freed: each must call "
         "free_ended_thread, and then take the place in scheduler.ended");
  expect(!in_pool(second.stack), "the second thread to end freed the stack that it stood on");
  expect(scheduler.ended == &second,
         "the second thread to end is not left in scheduler.ended, so it is never freed: it must "
         "take that place after it has freed the first");
}

CHECK("the next make_thread frees it, and gets its stack") {
  const Stack* stack = create(note_letter, "A").stack;
  let_them_end();
  const Thread& next = make(note_letter, "B");
  expect(!scheduler.ended || in_pool(stack) || next.stack == stack,
         "make_thread does not free the ended thread: it must call free_ended_thread, before "
         "acquire_stack");
  expect(!scheduler.ended,
         "the ended thread is freed, but scheduler.ended still points to it, so it would be freed "
         "twice: free_ended_thread clears it");
  expect(!in_pool(stack),
         "make_thread frees the ended thread too late to use its stack: free_ended_thread comes "
         "before acquire_stack");
  expect(next.stack == stack,
         "the ended thread's stack is neither used again nor in the pool: freeing a thread, as "
         "free_ended_thread does, must give its stack back, in time for acquire_stack");
}

CHECK("an ended thread is freed whatever size comes next") {
  rule("make_thread always calls free_ended_thread, and always gets its stack from acquire_stack");
  for (const std::size_t size : {8 * usual, usual / 4}) {
    const Stack* stack = create(note_letter, "A").stack;
    let_them_end();
    check_layout(make(note_letter, "B", size), size);
    expect(!scheduler.ended && in_pool(stack),
           "make_thread, for a stack of another size, does not give the ended thread's back");
  }
}

CHECK("its attachments are told of the end, and go when it is freed") {
  struct Witness final : Attachment {
    ~Witness() override { note('f'); }
    void on_exit(void* result) override {
      expect(result && *static_cast<char*>(result) == 'e',
             "the attachments are not given exit_thread's `result`");
      expect(this_thread().state == State::running && count_all() == 2,
             "the attachments are told after the thread has begun to end: they come first, while "
             "it is still whole");
      note('e');
    }
  };
  create([](void* letter) { return letter; }, "e").attachments.first = new Witness;
  let_them_end();
  expect(!std::strchr(notes(), 'f'),
         "exit_thread frees its own thread's attachments: they go later, with the thread, in "
         "free_ended_thread");
  expect(noted("e"),
         "exit_thread tells an attachment of the end %zu times: it must call each on_exit once, as "
         "the starter does",
         std::strlen(notes()));
  make(note_letter, "A");
  expect(noted("ef"),
         "the ended thread is freed without its attachments: free_ended_thread frees both, and "
         "`dispose` only the stack");
}

CHECK("the next thread to end frees its attachments too") {
  struct Witness final : Attachment {
    ~Witness() override { note('f'); }
  };
  create(note_letter, "A").attachments.first = new Witness;
  create(note_letter, "B");
  let_them_end();
  expect(noted("ABf"),
         "exit_thread frees the thread that ended before without its attachments: "
         "free_ended_thread frees both, and `dispose` only the stack");
}

CHECK("a thread that is kept is not freed") {
  Thread& thread = create(note_and_end, "A");
  thread.kept = true;
  rule(
      "a `kept` thread becomes a zombie and runs the next like any other, but stays in "
      "scheduler.all and never goes to scheduler.ended, since someone will want its record");
  let_them_end();
  expect(thread.state == State::zombie, "a kept thread that has ended is not State::zombie");
  expect(scheduler.ended != &thread, "a kept thread is left in scheduler.ended, to be freed");
  expect(count_all() == 2, "a kept thread has left scheduler.all");
  expect(!in_pool(thread.stack), "a kept thread's stack is given back");
}

CHECK("every attachment of a kept thread is told, and stays") {
  struct Witness final : Attachment {
    ~Witness() override { note('f'); }
    void on_exit(void* /*result*/) override { note('e'); }
  };
  Thread& thread = create(note_letter, "A");
  thread.kept = true;
  thread.attachments.first = new Witness;
  thread.attachments.first->next = new Witness;
  let_them_end();
  expect(!std::strchr(notes(), 'f'),
         "a kept thread's attachments are freed as it ends: they must stay with its record");
  expect(noted("Aee"),
         "a kept thread with two attachments and a null `result` makes %zu calls of on_exit: every "
         "thread must tell "
         "each of its attachments, as the starter does",
         std::strlen(notes()) - 1);
}

CHECK("other threads may run while the attachments are told") {
  struct Slow final : Attachment {
    void on_exit(void* /*result*/) override { yield(); }
  };
  rule(
      "an attachment's on_exit may let other threads run, so the attachments are told first, and "
      "only then does exit_thread look at `kept` and scheduler.ended");
  create(note_letter, "A").attachments.first = new Slow;
  const Stack* other = create(note_letter, "B").stack;
  let_them_end(), let_them_end();
  expect(in_pool(other), "a thread that ends during another's on_exit is never freed");
  Thread& thread = create(note_letter, "C");
  thread.attachments.first = new Slow;
  let_them_end();
  thread.kept = true;
  let_them_end();
  expect(scheduler.ended != &thread && count_all() == 2,
         "a thread that becomes `kept` during its on_exit is treated as if it were not");
}

CHECK("a kept thread loses no other that waits to be freed") {
  const Stack* first = create(note_letter, "A").stack;
  create(note_letter, "B").kept = true;
  let_them_end();
  expect(scheduler.ended || in_pool(first),
         "a kept thread clears scheduler.ended as it ends, so the thread that waited there is "
         "never freed");
}

CHECK("main ends like any other kept thread") {
  const auto look = [](void*) -> void* {
    const Thread& main = scheduler.primordial;
    expect(main.state == State::zombie,
           "main has exited, but is not State::zombie: the primordial thread must end like any "
           "other, and call schedule");
    expect(
        scheduler.ended != &main && scheduler.all.first == &main,
        "main has exited, and has left scheduler.all or waits in scheduler.ended: the primordial "
        "thread is `kept`, so it must do neither");
    expect(noted("e"), "main has exited, and its attachment is not told once, as any thread's is");
    pass();
  };
  struct Witness final : Attachment {
    void on_exit(void* /*result*/) override { note('e'); }
  };
  create(look, "");
  this_thread().attachments.first = new Witness;
  if_it_ends_in(Trouble::exit,
                "main exited, and the program ended before the other threads had run: the "
                "primordial thread must call schedule like any other, and end_program only when "
                "that returns");
  exit_thread();
}

CHECK("if main exits, the program ends after its last thread") {
  create(note_letter, "A");
  create(note_letter, "B");
  static void (*const find_work)() = scheduler.find_work;
  static bool asked = false;
  scheduler.find_work = [] { asked = true, find_work(); };
  on_exit(
      [](int status, void*) {
        expect(
            noted("AB"),
            "main exited, and the program ended before the other threads had run: the primordial "
            "thread must call schedule like any other, and end_program only when that returns");
        expect(asked,
               "the last thread to end also ends the program, without find_work: even when nobody "
               "is runnable it must call schedule, and leave end_program to the primordial thread");
        expect(status == 0,
               "after its last thread the program ends with status %d: that is no failure, and "
               "end_program gives 0",
               status);
        pass();
      },
      nullptr);
  expecting("when schedule returns to the primordial thread, exit_thread ends the program");
  on_trouble([](Trouble trouble) {
    expect(!noted("AB") || scheduler.current != &scheduler.primordial,
           "main has exited and the others have all ended, so schedule returns to it, and then "
           "exit_thread %s: that one case must call end_program",
           trouble == Trouble::abort  ? "aborts or panics"
           : trouble == Trouble::loop ? "loops"
                                      : "runs off its end, or crashes");
  });
  exit_thread();
}

CHECK("the program goes on if main exits while the others are parked") {
  static Thread* sleeper;
  const auto sleep = [](void*) -> void* { park(), pass(); };
  sleeper = &create(sleep, "A");
  yield();
  scheduler.find_work = [] { wake(*sleeper); };
  if_it_ends_in(Trouble::exit,
                "main's exit_thread ends the program when nobody is runnable, although a parked "
                "thread could still be woken: it must call schedule, which has find_work see to "
                "that");
  exit_thread();
}

CHECK("an end wakes nobody") {
  create(note_letter, "A");
  scheduler.find_work = [] { pass(); };
  if_it_ends_in(Trouble::exit,
                "exit_thread ends the program when nobody is runnable, although main is parked: it "
                "must call schedule, which has find_work see to that");
  park();
  fail(
      "a thread ends while main is parked, and main runs although nothing woke it: with nobody "
      "runnable, exit_thread must still just call schedule, which asks find_work");
}

CHECK("an end is the same whether or not others are runnable, or wait to be freed") {
  static int attachments = 0;
  struct Counted final : Attachment {
    Counted() { ++attachments; }
    ~Counted() override { --attachments; }
  };
  static Thread* thread;
  static bool asked;
  this_thread();
  scheduler.watchful = true;
  scheduler.find_work = [] {
    asked |= scheduler.current == thread;
    if (scheduler.run_queue.empty()) wake(scheduler.primordial);
  };
  for (const bool kept : {false, true}) {
    for (const bool alone : {false, true}) {
      Thread& earlier = create(note_letter, "A");
      const Stack* stack = earlier.stack;
      earlier.attachments.first = new Counted;
      thread = &create(note_letter, "B");
      thread->kept = kept, asked = false;
      const int others = count_all() - 2;
      const char* who = kept ? "a kept thread" : "a thread";
      const char* when = alone ? "nobody" : "another";
      expecting("%s ends with %s runnable, and calls schedule, which has find_work see to the rest",
                who, when);
      if_it_ends_in(Trouble::exit,
                    "exit_thread ends the program while main is alive: kept or not, and even when "
                    "nobody is runnable, a thread must call schedule");
      alone ? void(park()) : yield();
      expect(asked,
             "%s ends with %s runnable, and find_work is not asked: exit_thread must run the next "
             "thread by schedule",
             who, when);
      expect(thread->state == State::zombie && (scheduler.ended == thread) == !kept &&
                 count_all() == others + kept,
             "%s ends just after another, with %s runnable, and is not left as it must be: a "
             "zombie, %s",
             who, when,
             kept ? "in scheduler.all and not in scheduler.ended"
                  : "in scheduler.ended and not in scheduler.all");
      expect(scheduler.ended == &earlier || (in_pool(stack) && attachments == 0),
             "%s ends with %s runnable, and the one that ended before neither waits in "
             "scheduler.ended nor is wholly freed: free_ended_thread frees both its stack and its "
             "attachments",
             who, when);
    }
  }
}

CHECK("the program goes on while a thread is parked") {
  static Thread* sleeper;
  sleeper = &create(
      [](void*) -> void* {
        park();
        pass();
      },
      "A");
  create(note_letter, "B");
  scheduler.find_work = [] { wake(*sleeper); };
  if_it_ends_in(Trouble::exit,
                "exit_thread ends the program when nobody is runnable, although a parked thread "
                "could still be woken: it must call schedule, which has find_work see to that");
  exit_thread();
}
