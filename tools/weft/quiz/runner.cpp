// Runs a quiz's program on the real scheduler, and prints the queues before every statement.
//
// Standard input has one statement a line, as in "A sleep 20": the thread, the verb, a number.
// Standard output has one JSON object a line. `weft quiz` writes the one and reads the other.
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include <weft/base/report.hpp>
#include <weft/policy/policy.hpp>
#include <weft/policy/work.hpp>
#include <weft/sync/condition.hpp>
#include <weft/sync/mutex.hpp>
#include <weft/task/launch.hpp>

namespace {

struct Statement {
  std::string verb;
  int number;
};

std::map<char, std::vector<Statement>> program;
weft::Mutex mutex;
std::string holder;  // of the mutex
weft::Condition bell;

std::string names_in(const weft::ThreadQueue& queue) {
  std::string names;
  for (const weft::Thread& thread : queue) names += weft::name_of(thread);
  return names;
}

// A parked thread knows which queue it is in, and the quiz has only one for each reason.
const weft::ThreadQueue& queue_for(weft::Reason reason) {
  static const weft::ThreadQueue empty;
  for (const weft::Thread& thread : weft::scheduler.all) {
    if (thread.state == weft::State::parked && thread.why.reason == reason) {
      return *thread.waiting_in;
    }
  }
  return empty;
}

// Rounded down: the virtual clock also creeps by a microsecond when a lone thread yields.
long milliseconds(weft::Nanos time) { return time / 1'000'000; }

std::string deadlines() {
  std::string members;
  for (const weft::Thread& thread : weft::scheduler.all) {
    const weft::Timer* timer = thread.attachments.find<weft::Timer>();
    if (thread.state != weft::State::parked || !timer || timer->due.deadline == weft::never) {
      continue;
    }
    members += std::string(members.empty() ? "\"" : ", \"") + weft::name_of(thread) +
               "\": " + std::to_string(milliseconds(timer->due.deadline));
  }
  return members;
}

void print_moment(char thread, int line) {
  std::printf(R"({"time": %ld, "thread": "%c", "line": %d, "runnable": "%s", "locking": "%s", )"
              R"("waiting": "%s", "holder": "%s", "deadlines": {%s}})"
              "\n",
              milliseconds(weft::now()), thread, line, names_in(weft::scheduler.run_queue).c_str(),
              names_in(queue_for(weft::Reason::mutex)).c_str(),
              names_in(queue_for(weft::Reason::condition)).c_str(), holder.c_str(),
              deadlines().c_str());
}

void execute(char thread, const Statement& statement) {
  const auto& [verb, number] = statement;
  const std::chrono::milliseconds length(number);
  if (verb == "say") {
    weft::mark(thread + std::to_string(number));
  } else if (verb == "yield") {
    weft::yield();
  } else if (verb == "sleep") {
    weft::sleep_for(length);
  } else if (verb == "lock") {
    mutex.lock();
    holder = thread;
  } else if (verb == "unlock") {
    holder = names_in(queue_for(weft::Reason::mutex)).substr(0, 1);
    mutex.unlock().check();
  } else if (verb == "wait") {
    bell.wait(length);
  } else if (verb == "signal") {
    bell.signal();
  } else if (verb == "priority") {
    weft::set_priority(weft::this_thread(), number).check();
  } else if (verb == "arrive") {
    weft::sleep_until(weft::Clock::time_point(length));
  } else if (verb == "work") {
    weft::work(std::chrono::microseconds(number));
  } else {
    weft::panic("a quiz has no verb \"%s\"", verb.c_str());
  }
}

}  // namespace

int main() {
  char thread = 0;
  char verb[16];
  int number = 0;
  while (std::scanf(" %c %15s %d", &thread, verb, &number) == 3) {
    program[thread].push_back({verb, number});
  }
  for (const auto& entry : program) {
    weft::launch(std::string(1, entry.first), [&entry] {
      int line = 0;
      for (const Statement& statement : entry.second) {
        print_moment(entry.first, line++);
        execute(entry.first, statement);
      }
    });
  }
  weft::exit_thread();
}
