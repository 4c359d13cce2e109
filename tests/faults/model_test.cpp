// Random programs of threads, coroutines, timers, locks, interrupts, sockets, closes, stalls,
// floods, work and shared stacks, under whatever WEFT_POLICY says. A model beside the kernel says
// what each call may return, and at every switch that no thread is still parked after its event has
// come. The clock is virtual, so a seed repeats exactly.
#include <algorithm>
#include <array>
#include <cfenv>
#include <deque>
#include <list>
#include <random>

#include "faults/invariants.hpp"

namespace model {

using namespace harness;
using namespace weft;

// A stream in which byte n has the value n % 251.
struct Channel {
  Ends ends = unix_ends();
  std::size_t written = 0, read = 0;
  Nanos readable_since = never;
  bool closed = false;
};

// What the model knows of a thread. Not on its stack, which may be shared.
struct Actor {
  Thread* thread = &this_thread();
  bool interrupted = false, signalled = false;
  bool may_be_dismissed = false;  // a coroutine owns it, and may be destroyed
  bool signal_may_pass = false;   // another thread was waiting when it was signalled
  int locks_from = 0;  // it may take only this mutex and later ones, so there is no deadlock
  // Of the call that it is in:
  bool interruptible = false;
  Nanos deadline = never;
  std::shared_ptr<Channel> reading;

  [[nodiscard]] bool parked() const { return thread->state == State::parked; }
};

using Line = std::deque<Actor*>;

class World {
 public:
  explicit World(int seed) : random_(seed) {
    for (auto& channel : channels_) channel = std::make_shared<Channel>();
  }

  void run() {
    std::vector<Task<>> tasks(3 + below(10));
    for (Task<>& task : tasks) task = spawn(some_options(), [this] { live(150); });
  }

  void check_switch() {
    check_scheduler();
    REQUIRE(units_.units() == 0 || units_.queue().empty());
    REQUIRE(table_.queue().empty() || table_.queue().owner != 0 || table_.readers() > 0);
    for (Actor& actor : actors_) {
      // A reader that was woken for nothing may wait again, for one more turn.
      if (actor.thread == &this_thread()) actor.deadline = std::max(actor.deadline, now());
      if (!actor.parked()) continue;
      REQUIRE(actor.deadline >= idle.last_turn);
      REQUIRE(!(actor.interruptible && actor.interrupted));
      if (!actor.reading) continue;
      REQUIRE(!actor.reading->closed);
      REQUIRE(actor.reading->readable_since >= idle.last_turn);
    }
  }

  bool all_is_free() { return units_.units() == unit_count && table_.try_lock(); }

  std::array<int, 256> outcomes{};  // how often each errno code was returned

 private:
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  std::chrono::microseconds some_time() { return below(4) * below(1000) * 1us; }
  Options some_options() {
    return {.shared = below(2) ? static_cast<StackSharing*>(stacks_) : nullptr,
            .priority = below(3)};
  }

  // Each step keeps a frame of a different size, an errno and a rounding mode across its switches.
  void live(int steps, bool suspends = false, bool may_be_dismissed = false) {
    check_switch();  // the callback skips a thread's first run
    const auto self = actors_.emplace(actors_.end());
    self->may_be_dismissed = may_be_dismissed;
    const AtEnd leave{[&] { actors_.erase(self); }};
    while (steps-- > 0) {
      const int mark = below(100), mode = below(2) ? FE_UPWARD : FE_TONEAREST;
      const std::size_t size = 1 + below(2000);
      [&]() __attribute__((noinline)) {
        char* locals = static_cast<char*>(std::memset(alloca(size), mark, size));
        asm volatile("" : : "r"(locals) : "memory");
        std::fesetround(mode);
        step(*self);
        errno = mark;
        if (suspends && below(3) == 0) suspend();
        if (below(4) == 0) yield();
        REQUIRE(errno == mark && std::fegetround() == mode);
        REQUIRE(std::count(locals, locals + size, mark) == static_cast<long>(size));
      }
      ();
    }
  }

  void step(Actor& self) {
    switch (below(19)) {
      case 0: return sleep(self);
      case 1:
      case 2: return wait(self);
      case 3: return signal();
      case 4: return lock(self);
      case 5: return interrupt_someone();
      case 6:
      case 7: return read(self);
      case 8: return write();
      case 9: return below(4) == 0 ? close() : signal();
      case 10: return have_child(self);
      case 11: return stall();
      case 12: return below(8) == 0 ? flood(self) : write();
      case 13: return signal_and_interrupt();
      case 14: return compute(self);
      case 15: return reprioritise_someone();
      case 16: return use_unit(self);
      case 17: return read_or_write(self);
      default: return use_coroutine(self);
    }
  }

  // Makes a blocking call, and checks what is common to them all.
  template <class Call>
  int block(Actor& self, Timeout timeout, Call call) {
    const Nanos deadline = timeout.deadline();
    self.interruptible = true;
    self.deadline = deadline;
    const AtEnd leave{[&] { self.interruptible = false, self.deadline = never; }};
    const int result = code(call(timeout));
    ++outcomes[result];
    if (result == ETIME) REQUIRE(now() >= deadline && !self.interrupted);
    if (result == EINTR) REQUIRE(std::exchange(self.interrupted, false) || self.may_be_dismissed);
    return result;
  }

  void sleep(Actor& self) {
    const std::chrono::nanoseconds length = some_time(), start = time_now();
    const int result = block(self, length, [](Timeout timeout) { return sleep_for(timeout); });
    REQUIRE(result == EINTR || (result == 0 && time_now() - start >= length && !self.interrupted));
  }

  void wait(Actor& self) {
    const int which = below(conditions_.size());
    self.signalled = self.signal_may_pass = false;
    bool used_signal = false;
    waiting_[which].push_back(&self);
    const AtEnd leave{[&] {
      std::erase(waiting_[which], &self);
      if (self.signal_may_pass && !used_signal) expect_passed_signal(waiting_[which]);
    }};
    const int result =
        block(self, some_time(), [&](Timeout timeout) { return conditions_[which].wait(timeout); });
    REQUIRE(result == EINTR || result == (self.signalled ? 0 : ETIME));
    used_signal = result == 0;
  }

  // The kernel has just given it to the longest waiter, if there was one.
  void expect_passed_signal(const Line& line) {
    const auto heir = std::ranges::find_if(line, [](const Actor* actor) {
      return !actor->signalled && (actor->parked() || actor->thread->cause == Cause::thread);
    });
    if (heir == line.end()) return;
    REQUIRE(!(*heir)->parked());
    (*heir)->signalled = true;
    (*heir)->signal_may_pass = std::ranges::any_of(line, &Actor::parked);
  }

  void signal() { signal(below(conditions_.size()), below(3) == 0); }

  void signal_and_interrupt() {
    const int which = below(conditions_.size());
    const auto first = std::ranges::find_if(waiting_[which], &Actor::parked);
    signal(which, false);
    if (first == waiting_[which].end()) return;
    (*first)->interrupted = true;
    interrupt(*(*first)->thread);
  }

  void signal(int which, bool all) {
    const bool several = std::ranges::count_if(waiting_[which], &Actor::parked) > 1;
    for (Actor* actor : waiting_[which]) {
      if (!actor->parked()) continue;
      actor->signalled = true;
      actor->signal_may_pass = several && !all;
      if (!all) break;
    }
    all ? conditions_[which].broadcast() : conditions_[which].signal();
  }

  void lock(Actor& self) {
    const int which = below(mutexes_.size());
    if (which < self.locks_from) return;
    Mutex& mutex = mutexes_[which];
    if (mutex.try_lock()) {
      REQUIRE(std::exchange(holders_[which], &self) == nullptr);
    } else {
      locking_[which].push_back(&self);
      const AtEnd leave{[&] { std::erase(locking_[which], &self); }};
      if (below(2)) {
        mutex.lock();
      } else if (block(self, forever, [&](Timeout) { return mutex.lock_interruptibly(); }) != 0) {
        REQUIRE(holders_[which] != &self);
        return;
      }
    }
    REQUIRE(holders_[which] == &self);
    const int earlier = std::exchange(self.locks_from, which + 1);
    const AtEnd unlock{[&] {
      const auto next = std::ranges::find_if(locking_[which], &Actor::parked);
      REQUIRE(holders_[which] == &self);
      holders_[which] = next == locking_[which].end() ? nullptr : *next;
      REQUIRE(mutex.unlock() && mutex.locked() == (holders_[which] != nullptr));
      self.locks_from = earlier;
    }};
    step(self);
  }

  void use_unit(Actor& self) {
    if (self.locks_from > 0) return;
    if (block(self, some_time(), [&](Timeout timeout) { return units_.acquire(timeout); })) return;
    REQUIRE(++units_in_use_ + units_.units() <= unit_count);
    const AtEnd give_back{[&] { --units_in_use_, units_.release(); }};
    sleep(self);
  }

  void read_or_write(Actor& self) {
    if (self.locks_from > 0) return;
    const bool writes = below(3) == 0;
    const auto take = [&](Timeout timeout) {
      return writes ? table_.lock_for(timeout) : table_.lock_shared_for(timeout);
    };
    if (block(self, some_time(), take) != 0) return;
    REQUIRE(writers_ == 0 && (readers_ == 0 || !writes));
    ++(writes ? writers_ : readers_);
    const AtEnd leave{[&] {
      --(writes ? writers_ : readers_);
      REQUIRE(writes ? table_.unlock() : table_.unlock_shared());
    }};
    sleep(self);
  }

  void compute(const Actor& self) {
    const std::chrono::nanoseconds length = some_time(), start = time_now();
    const std::uint64_t switches = scheduler.switches;
    work(length);
    REQUIRE(time_now() - start >= length && &this_thread() == self.thread);
    if (!policies::turns) REQUIRE(time_now() - start == length && scheduler.switches == switches);
  }

  void reprioritise_someone() {
    REQUIRE(set_priority(*std::next(actors_.begin(), below(actors_.size()))->thread, below(3)));
  }

  void interrupt_someone() {
    Actor& victim = *std::next(actors_.begin(), below(actors_.size()));
    victim.interrupted = true;
    interrupt(*victim.thread);
  }

  void read(Actor& self) {
    self.reading = channels_[below(channels_.size())];
    const AtEnd leave{[&] { self.reading.reset(); }};
    Channel& channel = *self.reading;
    char buffer[64];
    std::size_t count = 0;
    const int result = block(self, some_time(), [&](Timeout timeout) {
      const auto got = channel.ends.near.read(std::span(buffer, 1 + below(sizeof buffer)), timeout);
      count = got.value_or(0);
      return got;
    });
    REQUIRE(result == EINTR || (channel.closed ? result == EBADF : result == ETIME || count > 0));
    if (result == ETIME) REQUIRE(channel.read == channel.written);
    for (const char byte : std::span(buffer, count)) {
      REQUIRE(byte == static_cast<char>(channel.read++ % 251));
    }
    if (channel.read == channel.written) channel.readable_since = never;
  }

  void write() {
    Channel& channel = *channels_[below(channels_.size())];
    if (channel.written - channel.read > 100) return;  // so it never has to wait
    const std::size_t size = 1 + below(50);
    REQUIRE(channel.ends.far.write(std::string_view(bytes_).substr(channel.written % 251, size)));
    channel.written += size;
    channel.readable_since = std::min(channel.readable_since, now());
  }

  // Time passes with no switch, as when a thread computes or the process is stopped.
  void stall() { virtual_time += std::chrono::nanoseconds(some_time()).count(); }

  // Reads that never have to wait must not keep the processor from those who want it, nor
  // keep an interrupt waiting.
  void flood(Actor& self) {
    const bool others_wait = !scheduler.run_queue.empty() && !policies::turns;
    const std::uint64_t switches = scheduler.switches;
    char byte[1];
    for (int i = 0; i < 300; ++i) {
      const int result = block(self, forever, [&](Timeout) { return zeros_.read(byte); });
      REQUIRE(result == 0 || result == EINTR);
    }
    REQUIRE(!self.interrupted);
    REQUIRE(!others_wait || scheduler.switches > switches);
  }

  // The new channel gets the old one's numbers.
  void close() {
    std::shared_ptr<Channel>& channel = channels_[below(channels_.size())];
    channel->closed = true;
    channel->ends = {};
    channel = std::make_shared<Channel>();
  }

  void have_child(const Actor& self) {
    if (self.locks_from > 0 || actors_.size() > 30) return;
    const int steps = below(5);
    const bool owned = self.may_be_dismissed || is_coroutine(*self.thread);
    Task child = spawn(some_options(), [=, this] { return live(steps, false, owned), steps; });
    if (below(2)) return child.detach();
    REQUIRE(child.join() == steps);
  }

  // It is destroyed wherever it has got to: not started, suspended, blocked, runnable or done.
  void use_coroutine(Actor& self) {
    if (self.locks_from > 0 || actors_.size() > 30) return;
    Coroutine coroutine(some_options(), [this] { live(below(6), true); });
    for (int turns = below(4); turns > 0; --turns) {
      const int expected = coroutine.suspended() ? 0 : coroutine.done() ? EINVAL : EBUSY;
      REQUIRE(code(coroutine.resume()) == expected);
      if (below(2)) sleep(self);
    }
  }

  std::mt19937 random_;
  const std::string bytes_ = pattern(400);
  File zeros_ = File::adopt(open("/dev/zero", O_RDONLY)).value();
  SharedStacks stacks_{2};
  std::list<Actor> actors_;
  std::array<Condition, 2> conditions_;
  std::array<Mutex, 3> mutexes_;
  static constexpr unsigned unit_count = 2;
  Semaphore units_{unit_count};
  SharedMutex table_;
  unsigned units_in_use_ = 0, readers_ = 0, writers_ = 0;
  std::array<Line, 2> waiting_;
  std::array<Line, 3> locking_;
  std::array<Actor*, 3> holders_{};
  std::array<std::shared_ptr<Channel>, 3> channels_;
};

using Model = testing::TestWithParam<int>;
INSTANTIATE_TEST_SUITE_P(, Model, testing::Range(0, setting("WEFT_TEST_SEEDS", 25)),
                         [](auto& each) { return "seed_" + std::to_string(each.param); });

TEST_P(Model, AgreesWithTheKernel) {
  use_virtual_clock();
  static World* world = nullptr;
  World only(GetParam());
  world = &only;
  set_switch_in_callback([] { world->check_switch(); });
  only.run();
  while (scheduler.all.last != &this_thread()) sleep_for(1ms);  // for the detached ones
  set_switch_in_callback(nullptr);
  EXPECT_EQ(sleep_queue->next_deadline(), never);
  EXPECT_TRUE(only.all_is_free());
  for (const int result : {0, ETIME, EINTR}) EXPECT_GT(only.outcomes[result], 0);
}

}  // namespace model
