// Locks and joins by way of the standard library, until all threads wait for each other. The tests
// find lines by the comments at their ends.
#include <cstdlib>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include <weft/weft.hpp>

weft::Mutex guarded, direct, handed, spare, unique;
weft::SharedMutex table;

void audit_books() {
  const std::scoped_lock lock(guarded);  // audit waits
}

void start_waiters(std::vector<weft::Task<>>& tasks) {
  tasks.push_back(weft::spawn([] { audit_books(); }));  // starts the audit
  tasks.push_back(weft::spawn("unique", [] {
    const std::unique_lock lock(direct);  // unique waits
  }));
#ifndef __OPTIMIZE__  // an optimiser may not inline std::lock, and then it takes WEFT_WRAPPERS
  tasks.push_back(weft::spawn("both", [] {
    const std::scoped_lock lock(spare, handed);  // both waits
  }));
#endif
  tasks.push_back(weft::spawn("shared", [] {
    const std::shared_lock lock(table);  // shared waits
  }));
  tasks.push_back(weft::spawn("guard", [] {
    const std::lock_guard lock(unique);  // guard waits
  }));
}

void hold_all(int naps) {
  {
    const weft::Task local = weft::spawn("brief", [] {});
  }  // joins a local
  weft::launch("lender", [] {
    const weft::Lock lock(handed);
    weft::yield();
  });
  weft::yield();
  const std::unique_lock first(handed);    // takes handed
  const std::scoped_lock second(guarded);  // takes guarded
  const std::lock_guard third(table);      // takes table
  const std::unique_lock fourth(unique);   // takes unique
  direct.lock();                           // takes direct
  std::vector<weft::Task<>> tasks;
  start_waiters(tasks);
  weft::launch("busy", [=] {
    for (int i = 0; i < naps; ++i) weft::sleep_for(std::chrono::nanoseconds(1));
  });
  tasks.clear();  // joins
}

int main(int argc, char** argv) { hold_all(argc > 1 ? std::atoi(argv[1]) : 0); }
