// Nothing here has a name but from its source, unless it says so. `named SCENE`
#include <sys/wait.h>

#include <co_routine.h>
#include <st.h>

#include <csignal>
#include <string_view>

#include <weft/weft.hpp>

using namespace std::chrono_literals;

namespace bank {
weft::Mutex table;
}

namespace {

weft::Mutex forks[2];
weft::SharedMutex catalogue, ledger;
stCoCond_t* bell;
const void* volatile stale;  // points to a local, and must not give it a name

void teller() { const weft::Lock lock(bank::table); }

void* ringer(void* /*unused*/) { return co_cond_timedwait(bell, -1), nullptr; }

// Leaves a thread waiting for each kind of object, and then runs `rest`.
void leave_waiters(void (*rest)()) {
  bank::table.lock();
  forks[1].lock();
  weft::Condition local, named;
  stale = &local;
  weft::Semaphore tickets;
  weft::set_name(tickets, "tickets");
  catalogue.lock_shared();
  ledger.lock();
  weft::set_name(named, "oven <ready>");
  weft::launch(teller);
  weft::launch([] {  // lambda
    forks[1].lock();
  });
  const auto wait = [&] { local.wait(); };  // first use
  weft::launch(wait);                       // made here
  weft::launch("baker", [&] { named.wait(); });
  bell = co_cond_alloc();
  stCoRoutine_t* coroutine = nullptr;
  co_create(&coroutine, nullptr, ringer, nullptr);
  co_resume(coroutine);
  st_thread_create([](void*) -> void* { return teller(), nullptr; }, nullptr, 0, 0);  // pointer
  weft::launch("buyer", [&] { tickets.acquire(); });
  weft::launch("editor", [] { catalogue.lock(); });
  weft::launch("auditor", [] { ledger.lock_shared(); });
  weft::yield();
  rest();
  _exit(0);
}

void read_a_byte(weft::File& file) {
  char byte = 0;
  std::ignore = file.read({&byte, 1});  // read
}

// Threads wait on a listener, a connection and a pipe, and the ring then goes round several times.
void wrap() {
  weft::Socket listener = weft::Socket::listen(weft::Address::loopback()).value();
  const weft::Socket client = weft::Socket::connect(listener.local_address()).value();
  weft::Socket served = listener.accept().value();
  weft::Pipe pipe = weft::make_pipe().value();
  dprintf(STDOUT_FILENO, "%s %s\n", listener.local_address().text().c_str(),
          client.local_address().text().c_str());
  weft::launch("acceptor", [&] { std::ignore = listener.accept(); });
  weft::launch("served", [&] { read_a_byte(served); });
  weft::launch("piped", [&] { read_a_byte(pipe.reader); });
  for (int i = 0; i < 2000; ++i) weft::sleep_for(1us);
  _exit(0);
}

[[gnu::noinline]] void wait_on_a_local(const char* name) {
  weft::Condition condition;
  if (name) weft::set_name(condition, name);
  condition.wait(1us);  // reused
}

// One address is two conditions in turn, and one number is two descriptors.
void reuse() {
  wait_on_a_local("first");
  wait_on_a_local(nullptr);
  char byte = 0;
  weft::start().check();
  std::ignore = weft::make_pipe().value().reader.read({&byte, 1}, 1us);
  std::ignore = weft::Socket::udp(weft::Address::loopback()).value().read({&byte, 1}, 1us);
}

// With a handler, a deadlock is reported and the program goes on waiting.
void handle_signals() {
  static volatile int children = 0;
  std::signal(SIGCHLD, [](int) { children = children + 1; });
  std::signal(SIGALRM, [](int) { dprintf(STDOUT_FILENO, "%d children\n", children), _exit(0); });
  weft::park();
}

// Two threads have their places in the run queue, and a third has only just joined it.
void rank() {
  weft::set_policy("priority").check();
  weft::set_priority(weft::this_thread(), 9).check();
  weft::launch({.name = "low", .priority = -1}, [] {});
  weft::launch({.name = "high", .priority = 5}, [] {});
  weft::yield();
  weft::launch({.name = "new", .priority = 7}, [] {});
  _exit(0);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string_view scene = argv[1];
  if (scene == "deadlock") leave_waiters([] { weft::park(); });
  if (scene == "wrap") leave_waiters(wrap);
  if (scene == "fork")
    leave_waiters([] { fork() == 0 ? weft::mark("child") : void(wait(nullptr)); });
  if (scene == "handler") leave_waiters(handle_signals);
  if (scene == "rank") rank();
  if (scene == "reuse") reuse();
}
