// One small program for each thing that `weft report` should find, and one where it should not.
// The tests find lines by the comments at their ends.
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <ctime>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <weft/weft.hpp>

using namespace std::chrono_literals;

namespace {

void healthy() {
  weft::Pipe pipe = weft::make_pipe().value();
  weft::Mutex mutex;
  weft::Condition received;
  weft::Task producer = weft::spawn("producer", [&] {
    for (int i = 0; i < 3; ++i) {
      weft::sleep_for(2ms);
      const weft::Lock lock(mutex);
      pipe.writer.write("x");
      received.wait();
    }
  });
  weft::Task consumer = weft::spawn("consumer", [&] {
    char byte[1];
    for (int i = 0; i < 3; ++i) {
      pipe.reader.read(byte).value();
      weft::mark("got a byte");
      received.signal();
    }
  });
  producer.join();  // healthy join
}

// `stall` keeps the processor while a ticker wants it.
void hog(void (*stall)()) {
  const weft::Task ticker = weft::spawn("ticker", [] { weft::sleep_for(5ms); });
  const weft::Task culprit = weft::spawn("culprit", [=] {
    weft::mark("about to stall");
    stall();
    weft::sleep_for(1ms);  // after the stall
  });
}

void compute() {
  const std::clock_t start = std::clock();
  while (std::clock() - start < CLOCKS_PER_SEC * 7 / 100) {
  }
}

void deadlock() {
  weft::Mutex fork;
  weft::Mutex knife;
  const auto eat = [](weft::Mutex& first, weft::Mutex& second) {
    const weft::Lock one(first);
    weft::sleep_for(1ms);
    const weft::Lock other(second);  // second lock
  };
  const weft::Task left = weft::spawn("left", [&] { eat(fork, knife); });
  const weft::Task right = weft::spawn("right", [&] { eat(knife, fork); });
}

void contention() {
  weft::Mutex log;
  std::vector<weft::Task<>> writers(3);
  for (weft::Task<>& writer : writers) {
    writer = weft::spawn("writer", [&] {
      for (int line = 0; line < 4; ++line) {
        const weft::Lock lock(log);  // contended lock
        weft::sleep_for(5ms);
      }
    });
  }
}

void never_joined() {
  const auto work = [](void* /*unused*/) -> void* { return nullptr; };
  weft::create_thread(work, nullptr, weft::Role::joinable, {.name = "orphan"}).value();  // orphan
  weft::sleep_for(1ms);
}

void tick() {
  for (;;) weft::sleep_for(20ms);
}

// Four workers share a queue of ten jobs, and then have nothing to do.
struct Pool {
  Pool() {
    weft::launch("ticker", tick);
    for (int i = 0; i < 4; ++i) weft::launch("worker", [this] { serve(); });
  }
  void serve() {
    for (;; --jobs) more.wait([this] { return jobs > 0; });  // spare
  }
  void produce() {
    for (int i = 0; i < 10; ++i, ++jobs, more.signal()) weft::sleep_for(1ms);
  }
  weft::Condition more;
  int jobs = 0;
};

// Ends the program after three seconds, whoever is still waiting.
void give_up_later() {
  weft::launch("watchdog", [] {
    weft::sleep_for(3s);
    std::exit(EXIT_SUCCESS);
  });
}

void spare_threads() {
  Pool pool;
  weft::Pipe idle = weft::make_pipe().value();
  char byte[1];
  weft::launch("reader", [&] { idle.reader.read(byte).value(); });
  weft::launch("producer", [&] { pool.produce(); });
  give_up_later();
  weft::sleep_for(weft::forever);
}

void never_told_to_stop() {
  Pool pool;
  weft::launch("producer", [&] { pool.produce(); });
  give_up_later();
  weft::spawn("consumer", [&] { pool.serve(); }).join();
}

void lost_wakeup() {
  weft::Condition bell;
  weft::launch("cook", [&] { bell.signal(); });
  weft::spawn("waiter", [&] { bell.wait(); }).join();  // too late
}

// The same, but the program goes on.
void hidden_lost_wakeup() {
  weft::Condition bell;
  weft::launch("cook", [&] { bell.signal(); });
  weft::launch("waiter", [&] { bell.wait(); });  // just as late
  weft::sleep_for(2s);
  std::exit(EXIT_SUCCESS);
}

// They take turns until one forgets to signal. A ticker hides that from the kernel.
void condition_cycle() {
  weft::Condition turn[2];
  const auto play = [&](int me) {
    for (int round = 0;; ++round) {
      weft::sleep_for(1ms);
      if (round < 3) turn[1 - me].signal();
      turn[me].wait();
      weft::sleep_for(1ms);
    }
  };
  weft::launch("ticker", tick);
  weft::launch("ping", [&] { play(0); });
  weft::launch("pong", [&] {
    turn[1].wait();
    play(1);
  });
  give_up_later();
  weft::sleep_for(weft::forever);
}

// The consumer never says that there is room again.
void full_queue() {
  weft::Mutex mutex;
  weft::Condition not_full;
  weft::Condition not_empty;
  int items = 0;
  weft::launch("producer", [&] {
    for (;; not_empty.signal()) {
      const weft::Lock lock(mutex);
      not_full.wait(lock, [&] { return items < 2; });  // waits for room
      ++items;
    }
  });
  weft::launch("consumer", [&] {
    for (;;) {
      const weft::Lock lock(mutex);
      not_empty.wait(lock, [&] { return items > 0; });
      --items;
    }
  });
  give_up_later();
  weft::sleep_for(weft::forever);
}

// `holder` takes the mutex, which another thread then wants.
void behind(void (*holder)(weft::Mutex&)) {
  weft::Mutex mutex;
  weft::launch("holder", [&] { holder(mutex); });
  weft::launch("victim", [&] { const weft::Lock lock(mutex); });  // behind the holder
  give_up_later();
  weft::sleep_for(weft::forever);
}

void naps_with(weft::Mutex& mutex) {
  const weft::Lock lock(mutex);  // takes it for a nap
  weft::sleep_for(2s);           // nap under the lock
}

void blocked_write() {
  weft::Pipe pipe = weft::make_pipe().value();
  give_up_later();
  pipe.writer.write(std::string(1 << 21, 'x'));  // nobody reads
}

// Each holds what the other wants: a share of a reader/writer lock, and a semaphore's one unit.
void mixed_deadlock() {
  weft::SharedMutex table;
  weft::Semaphore disk(1);
  const weft::Task reader = weft::spawn("reader", [&] {
    table.lock_shared();
    weft::sleep_for(1ms);
    disk.acquire().check();
  });
  const weft::Task writer = weft::spawn("writer", [&] {
    disk.acquire().check();
    table.lock();  // wants the table
  });
}

// Nobody signals and nobody joins. One such thread may await a shutdown, and several be a pool.
void never_signalled(int threads) {
  weft::Condition bell;
  for (int i = 0; i < threads; ++i) weft::launch("waiter", [&] { bell.wait(); });  // in vain
  give_up_later();
  tick();
}

// Healthy: main joins a thread that waits to be told to shut down, while another works.
void awaits_shutdown() {
  weft::Condition shutdown;
  give_up_later();
  weft::launch("ticker", tick);
  weft::spawn("closer", [&] { shutdown.wait(); }).join();
}

// Healthy: main joins a pool whose first job is not due yet.
void joined_pool() {
  weft::Condition work;
  give_up_later();
  weft::launch("scheduler", [&] { weft::sleep_for(5s), work.signal(); });
  std::vector<weft::Task<>> pool(3);
  for (weft::Task<>& worker : pool) worker = weft::spawn("worker", [&] { work.wait(); });
}

// Healthy: a pool and its dispatcher have only ever woken each other, and main awaits a client.
void resting_pool() {
  weft::Condition work, done;
  const auto serve = [&] {
    while (work.wait()) done.signal();
  };
  for (int i = 0; i < 3; ++i) weft::launch("worker", serve);
  weft::launch("dispatcher", [&] {
    work.broadcast();
    while (done.wait()) continue;
  });
  give_up_later();
  weft::Socket::listen(weft::Address::loopback()).value().accept().value();
}

// The trace cannot tell these from spare threads.
void consumer_ends() {
  weft::Condition not_full;
  const auto produce = [&] {
    while (not_full.wait()) continue;
  };
  for (int i = 0; i < 3; ++i) weft::launch("producer", produce);
  weft::launch("consumer", [&] { not_full.broadcast(); });
  give_up_later();
  tick();
}

void two_end_with_units() {
  weft::Semaphore units(2);
  for (int i = 0; i < 3; ++i) {
    weft::launch("query", [&] {
      units.acquire().check();
      weft::sleep_for(1ms);
    });
  }
  give_up_later();
  tick();
}

// One broadcast puts a crowd ahead of a thread that keeps time.
void crowd() {
  weft::Condition go;
  const weft::Task ticker = weft::spawn("ticker", [] { weft::sleep_for(2ms); });  // keeps time
  for (int i = 0; i < 300; ++i) weft::launch("session", [&] { go.wait(), weft::work(2ms); });
  weft::sleep_for(1ms);
  go.broadcast();
}

// The listener never accepts, and once its queue is full Linux lets a connect wait.
void blocked_connect() {
  const weft::Socket listener = weft::Socket::listen(weft::Address::loopback()).value();
  listen(listener.fd(), 0);
  weft::launch("busy", [] {  // enough events to wrap a small trace
    for (int i = 0; i < 1000; ++i) weft::sleep_for(1ms);
  });
  give_up_later();
  const weft::Socket first = weft::Socket::connect(listener.local_address()).value();
  weft::Socket::connect(listener.local_address()).value();  // never accepted
}

// A mutex is contended though a semaphore of several units is waited for too.
void contention_beside_a_semaphore() {
  weft::Semaphore units(0);
  weft::launch("spare", [&] { units.acquire().check(); });
  contention();
  units.release().check();
}

void signal_for_broadcast() {
  weft::Condition stop;
  std::vector<weft::Task<>> workers(3);
  for (weft::Task<>& worker : workers) worker = weft::spawn("worker", [&] { stop.wait(); });
  weft::yield();
  stop.signal();
}

void crossed_pipes() {
  weft::Pipe pipes[] = {weft::make_pipe().value(), weft::make_pipe().value()};
  const auto talk = [&](int me) {
    char byte[1];
    pipes[me].reader.read(byte).value();  // listens first
    pipes[1 - me].writer.write("x");
  };
  give_up_later();
  const weft::Task one = weft::spawn("talker", [&] { talk(0); });
  const weft::Task other = weft::spawn("talker", [&] { talk(1); });
}

void both_ends_read() {
  weft::Socket listener = weft::Socket::listen(weft::Address::loopback()).value();
  weft::Socket client = weft::Socket::connect(listener.local_address()).value();
  weft::Socket server = listener.accept().value();
  char byte[1];
  weft::launch("server", [&] { server.read(byte).value(); });
  give_up_later();
  client.read(byte).value();  // awaits an answer
}

// Three threads meet twice at a barrier for `expected`, but for one that may leave early.
void meet(int expected, bool one_leaves) {
  weft::WaitQueue gate;
  int arrived = 0;
  const auto arrive = [&] {  // as pthread_barrier_wait does under `weft cc`
    if (++arrived % expected == 0) return void(weft::wake_all(gate));
    weft::park({weft::Reason::barrier, false}, &gate, weft::here());  // meets
  };
  for (int i = 0; i < 3; ++i) {
    weft::launch("walker", [&, i] {
      for (int round = i == 1 && one_leaves; round < 2; ++round) arrive();
    });
  }
  give_up_later();
  tick();
}

// Each holds one mutex, and tries for the other's.
void polite_deadlock() {
  weft::Mutex forks[2];
  for (int me = 0; me < 2; ++me) {
    weft::launch("diner", [&, me] {
      const weft::Lock lock(forks[me]);
      weft::yield();
      while (!forks[1 - me].try_lock()) weft::sleep_for(10ms);  // tries again
    });
  }
  give_up_later();
  tick();
}

void leaked_units() {
  weft::Semaphore connections(2);
  for (int i = 0; i < 3; ++i) {
    weft::launch("worker", [&] {
      for (int query = 1;; ++query) {
        connections.acquire().check();  // borrows
        weft::sleep_for(1ms);
        if (query % 3 != 0) connections.release().check();
      }
    });
  }
  give_up_later();
  tick();
}

void reads_twice() {
  weft::SharedMutex routes;
  routes.lock_shared();
  weft::launch("writer", [&] { const std::scoped_lock lock(routes); });
  weft::yield();
  routes.lock_shared();  // reads again
}

// At -O0 the wait is on a line of std::optional's, which makes the Lock.
void called_by_std() {
  weft::Mutex mutex;
  mutex.lock();
  weft::spawn("late", [&] { const std::optional<weft::Lock> lock(std::in_place, mutex); }).join();
}

void yield_to_each_other() {
  const auto defer = [] {
    for (;;) weft::yield();
  };
  weft::launch("after you", defer);
  weft::launch("no, after you", defer);
  weft::sleep_for(50ms);
  std::exit(EXIT_SUCCESS);
}

void crash(void (*how)()) { weft::spawn("culprit", how).join(); }

void fail_a_check() {
  if (getpid() > 0) std::abort();  // aborts
}

void write_to_nowhere() {
  volatile int* volatile nowhere = nullptr;
  *nowhere = 1;  // NOLINT(clang-analyzer-core.NullDereference)  // segfaults
}

// These three are for running under a policy.
void long_jobs() {
  const weft::Task first = weft::spawn("first", [] { weft::work(300ms); });
  const weft::Task second = weft::spawn("second", [] { weft::work(100ms); });
}

void starvation() {
  const auto busy = [] { weft::work(1s); };
  const weft::Task meek = weft::spawn("meek", [] { weft::work(1ms); });
  const weft::Task one = weft::spawn({.name = "bold", .priority = 1}, busy);
  const weft::Task other = weft::spawn({.name = "bold", .priority = 1}, busy);
}

void inversion() {
  weft::Mutex bus;
  const weft::Task low = weft::spawn("low", [&] {
    const weft::Lock lock(bus);
    weft::work(5ms);
  });
  const weft::Task middle = weft::spawn({.name = "middle", .priority = 1}, [] {
    weft::sleep_for(2ms);
    weft::work(40ms);
  });
  const weft::Task high = weft::spawn({.name = "high", .priority = 2}, [&] {
    weft::sleep_for(1ms);
    const weft::Lock lock(bus);  // urgent lock
  });
}

// A program to look at while it is stuck, and after it is killed.
void hangs() {
  const weft::Task ticker = weft::spawn("ticker", [] { weft::sleep_for(1ms); });
  weft::yield();
  close(STDOUT_FILENO);  // tells the test that it has got this far
  sleep(60);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)()> programs = {
      {"healthy", healthy},
      {"computes", [] { hog(compute); }},
      {"blocks", [] { hog([] { usleep(70'000); }); }},
      {"deadlock", deadlock},
      {"contention", contention},
      {"never-joined", never_joined},
      {"spare-threads", spare_threads},
      {"never-told-to-stop", never_told_to_stop},
      {"lost-wakeup", lost_wakeup},
      {"hidden-lost-wakeup", hidden_lost_wakeup},
      {"condition-cycle", condition_cycle},
      {"full-queue", full_queue},
      {"abandoned", [] { behind([](weft::Mutex& mutex) { mutex.lock(); }); }},
      {"long-hold", [] { behind(naps_with); }},
      {"blocked-write", blocked_write},
      {"mixed-deadlock", mixed_deadlock},
      {"never-signalled", [] { never_signalled(1); }},
      {"awaits-shutdown", awaits_shutdown},
      {"joined-pool", joined_pool},
      {"resting-pool", resting_pool},
      {"consumer-ends", consumer_ends},
      {"two-end-with-units", two_end_with_units},
      {"crowd", crowd},
      {"blocked-connect", blocked_connect},
      {"contention-beside-a-semaphore", contention_beside_a_semaphore},
      {"unused-pool", [] { never_signalled(3); }},
      {"signal-for-broadcast", signal_for_broadcast},
      {"crossed-pipes", crossed_pipes},
      {"both-ends-read", both_ends_read},
      {"barrier", [] { meet(3, false); }},
      {"barrier-too-big", [] { meet(4, false); }},
      {"barrier-left", [] { meet(3, true); }},
      {"polite-deadlock", polite_deadlock},
      {"leaked-units", leaked_units},
      {"reads-twice", reads_twice},
      {"called-by-std", called_by_std},
      {"yield-to-each-other", yield_to_each_other},
      {"aborts", [] { crash(fail_a_check); }},
      {"segfaults", [] { crash(write_to_nowhere); }},
      {"long-jobs", long_jobs},
      {"starvation", starvation},
      {"inversion", inversion},
      {"hangs", hangs},
  };
  if (argc != 2 || !programs.contains(argv[1])) return EXIT_FAILURE;
  programs.find(argv[1])->second();
}
