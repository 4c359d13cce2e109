// The C++ library's threads. With `bug`, a consumer does not look again after it has waited.
#include <atomic>
#include <cassert>
#include <condition_variable>
#include <deque>
#include <future>
#include <latch>
#include <memory>
#include <mutex>
#include <random>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

std::mutex lock;
std::condition_variable filled;
std::deque<int> items;
std::atomic<int> total;

void consume(bool has_bug) {
  std::unique_lock held(lock);
  if (items.empty()) filled.wait(held);
  if (!has_bug) filled.wait(held, [] { return !items.empty(); });
  assert(!items.empty());
  total += items.front();
  items.pop_front();
}

void use_the_rest() {
  std::once_flag flags[2];
  int calls[2] = {}, statics = 0;
  std::latch arrived(2);
  std::shared_mutex readers;
  const auto shared = std::make_shared<int>(std::random_device()() % 7);
  const auto work = [&, shared](int which) {
    std::call_once(flags[which], [&] { ++calls[which]; });
    [[maybe_unused]] static const int once = ++statics;
    const std::shared_lock reading(readers);
    arrived.arrive_and_wait();
    return *std::shared_ptr(shared);
  };
  std::future<int> other = std::async(std::launch::async, work, 1);
  assert(work(0) == other.get() && calls[0] == 1 && calls[1] == 1 && statics == 1);

  const auto start = std::chrono::steady_clock::now();
  std::unique_lock held(lock);
  assert(!filled.wait_for(held, 20ms, [] { return false; }));
  std::this_thread::sleep_for(10ms);
  assert(std::chrono::steady_clock::now() - start >= 30ms);
}

int main(int /*count*/, char** arguments) {
  const bool has_bug = std::string(arguments[1]) == "bug";
  {
    const std::jthread first(consume, has_bug), second(consume, has_bug);
    for (const int item : {1, 2}) {
      const std::lock_guard held(lock);
      items.push_back(item);
      filled.notify_one();
    }
  }
  assert(total == 3);
  use_the_rest();
}
