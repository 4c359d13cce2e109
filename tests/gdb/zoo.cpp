// A thread in every state, for gdb to look at. `zoo private|shared [EXTRA THREADS]`
#include <cstdio>
#include <cstdlib>
#include <string>

#include <weft/coro/coroutine.hpp>
#include <weft/coro/shared_stacks.hpp>
#include <weft/net/pipe.hpp>
#include <weft/net/socket.hpp>
#include <weft/sync/condition.hpp>
#include <weft/sync/mutex.hpp>
#include <weft/task/task.hpp>

using namespace std::chrono_literals;

// Makes the optimiser keep a value, and keep it in memory.
template <class T>
[[gnu::always_inline]] inline void keep(T& value) {
  asm volatile("" : : "r"(&value) : "memory");
}

weft::Mutex mutex;
weft::Condition condition;
int pipe_fd = -1;
volatile long sink;

extern "C" [[gnu::noinline]] void all_in_place() { sink = 0; }

[[gnu::noinline]] double opaque(double value) { return value + static_cast<double>(sink); }

[[gnu::noinline]] void inner(int tag, const int* pointer) {
  const int* outer_local = pointer;
  int secret = tag * 111;
  std::string word = "word" + std::to_string(tag);  // short, so it points into its own frame
  long in_register = tag * 7L;
  asm volatile("" : "+r"(in_register));
  const double in_float_register = opaque(tag + 0.5);
  keep(secret), keep(word), keep(outer_local);
  weft::sleep_for(std::chrono::seconds(100 - tag));  // at: inner
  sink = in_register + static_cast<long>(in_float_register * static_cast<double>(sink));
  keep(secret), keep(word), keep(outer_local);
}

[[gnu::noinline]] void outer(int tag) {
  int mine = tag * 1000;
  alignas(64) int aligned = tag + 40;  // the frame is then found through a saved pointer
  auto* scratch = static_cast<char*>(__builtin_alloca(sink + 16));
  keep(mine), keep(aligned), keep(scratch);
  inner(tag, &mine);  // at: outer
  keep(mine), keep(aligned);
}

[[gnu::noinline]] void wait_for_signal() {
  condition.wait();  // at: condition
  sink = 0;
}

int main(int count, char** arguments) {
  const bool shared = count > 1 && std::string(arguments[1]) == "shared";
  const int extra = count > 2 ? std::atoi(arguments[2]) : 0;
  const weft::SharedStacks stacks(1);
  const auto named = [&](std::string_view name) {
    return weft::Options{.name = name,
                         .shared = shared ? static_cast<weft::StackSharing*>(stacks) : nullptr};
  };
  weft::Pipe pipe = weft::make_pipe().value();
  pipe_fd = pipe.reader.fd();
  const auto read = [&] {
    char byte = 0;
    sink = pipe.reader.read({&byte, 1}).error().code;  // at: read
  };
  int main_local = 4242;
  keep(main_local);

  mutex.lock();
  const weft::Task<> first = weft::spawn(named("first"), [] { outer(1); });  // thread 2
  weft::Task<> second = weft::spawn(named("second"), [] { outer(2); });
  weft::launch(named("locker"), [] {
    mutex.lock();  // at: mutex
    sink = 0;
  });
  weft::launch(named("</script><b>\"&\x1b[31m"), wait_for_signal);
  weft::launch(named("late reader"), [&] { weft::yield(), read(); });
  weft::launch(named("early reader"), read);
  weft::launch(named("joiner"), [&] { second.join(); });
  const weft::Task<int> zombie = weft::spawn(named("done"), [] { return 7; });
  weft::Coroutine counter(named("counter"), [] { weft::suspend(); });  // thread 10
  for (int i = 0; i < extra; ++i) weft::launch(named("extra"), wait_for_signal);
  counter.resume();
  weft::sleep_for(1ms);

  weft::launch(named("new"), [] {});
  weft::launch(named("newer"), [] {});
  const weft::Result<int> good = 5;
  const weft::Result<int> bad = weft::Error{ETIME};
  const weft::Timeout timeout = 1500us;
  keep(good), keep(bad), keep(timeout), keep(first), keep(zombie), keep(pipe), keep(counter);
  all_in_place();  // at: main
  std::_Exit(0);
}
