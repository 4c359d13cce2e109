// Programs drawn from the seed. Each writes its steps to the file that KERNEL_STEPS names.
//
// The contract leaves open when the idle thread gets a turn, and in which order it sees
// descriptors. So that neither can matter, every deadline has a beat of the clock to itself, and
// so does every write.
#include <fcntl.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <vector>

#include <descriptors.hpp>

namespace check {
namespace {

constexpr Micros beat = 100 * millisecond;
constexpr int most_threads = 7, actions_each = 8;

int milestone;
bool restless;  // if so its threads seldom sleep, and so several are runnable at most moments
int threads_made, threads_alive;
std::set<Micros> beats_taken;
st_cond_t conditions[2];
st_mutex_t mutexes[2];
Channel channels[most_threads];  // thread n reads channel n

// How long it is until a beat that nothing else will happen on.
Micros until_free_beat() {
  Micros chosen = simulation::now() / beat + 1 + random_below(12);
  while (!beats_taken.insert(chosen).second) ++chosen;
  return chosen * beat - simulation::now();
}

class Actor {
 public:
  Actor() : number_(threads_made++) { ++threads_alive; }

  void* run() {
    say("starts");
    for (int i = 0; i < actions_each; ++i) act();
    while (!children_.empty()) join_child();
    --threads_alive;
    say("is done");
    if (milestone >= 2 && number_ != 0 && random_below(2)) st_thread_exit(this);
    return this;
  }

 private:
  struct Child {
    Actor* actor;
    st_thread_t thread;
  };

  [[gnu::format(printf, 2, 3)]] void say(const char* format, ...) const {
    static const int file = open(secure_getenv("KERNEL_STEPS"), O_WRONLY | O_APPEND);
    char text[100];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(file, "%6ld ms  thread %d %s\n", simulation::now() / beat * beat / millisecond, number_,
            text);
  }

  void say_outcome(const char* call, long result) const {
    say("gets %ld from %s%s", result, call, result < 0 && errno == ETIME ? ", with ETIME" : "");
  }

  void act() {
    using Action = void (Actor::*)();
    constexpr Action actions[] = {&Actor::yield,      &Actor::create_child, &Actor::sleep,
                                  &Actor::lock,       &Actor::wait,         &Actor::signal,
                                  &Actor::join_child, &Actor::receive,      &Actor::send};
    constexpr int known_at_milestone[] = {0, 2, 2, 3, 7, 9, 9};
    if (threads_made < 3) return create_child();
    const Action action = actions[random_below(known_at_milestone[milestone])];
    const bool sleeps =
        action == &Actor::sleep || action == &Actor::receive || action == &Actor::send;
    (this->*(restless && sleeps && random_below(4) ? &Actor::yield : action))();
  }

  void yield() {
    say("yields");
    st_thread_yield();
    say("is back from its yield");
  }

  void create_child() {
    if (threads_made == most_threads) return yield();
    auto* child = new Actor;
    const bool joinable = milestone >= 4 && random_below(2);
    st_thread_t thread =
        create([](void* actor) { return static_cast<Actor*>(actor)->run(); }, child, joinable);
    say("has created thread %d", child->number_);
    if (joinable) children_.push_back({child, thread});
  }

  void sleep() {
    const Micros length = until_free_beat();
    say("sleeps until %ld ms", (simulation::now() + length) / millisecond);
    say_outcome("st_usleep", st_usleep(length));
  }

  // It holds one mutex at a time, and joins only its children, so no program can deadlock.
  void lock() {
    const int which = random_below(2);
    say("asks for mutex %d", which);
    say_outcome("st_mutex_lock", st_mutex_lock(mutexes[which]));
    restless || random_below(2) ? yield() : sleep();
    say_outcome("st_mutex_unlock", st_mutex_unlock(mutexes[which]));
  }

  void wait() {
    const int which = random_below(2);
    say("waits for condition %d", which);
    say_outcome("st_cond_timedwait", st_cond_timedwait(conditions[which], until_free_beat()));
  }

  void signal() {
    const int which = random_below(2);
    const bool all = random_below(2);
    all ? st_cond_broadcast(conditions[which]) : st_cond_signal(conditions[which]);
    say("has %s condition %d", all ? "broadcast" : "signalled", which);
  }

  void join_child() {
    if (children_.empty()) return;
    const Child child = children_.back();
    children_.pop_back();
    say("joins thread %d", child.actor->number_);
    void* result = nullptr;
    say_outcome("st_thread_join", st_thread_join(child.thread, &result));
    say("has %s result", result == child.actor ? "its" : "a wrong");
  }

  void receive() {
    const Channel& own = channels[number_];
    char bytes[2];
    sleep();  // a byte that is there already may cost a turn or not, so have the beat alone
    say("waits for its socket");
    if (milestone >= 6) {
      say_outcome("st_read", st_read(own.fd, bytes, sizeof bytes, until_free_beat()));
    } else {
      say_outcome("st_netfd_poll", st_netfd_poll(own.fd, POLLIN, until_free_beat()));
      drain(own.number);
    }
  }

  void send() {
    const int reader = random_below(threads_made);
    sleep();
    say("sends a byte to thread %d", reader);
    send_byte(channels[reader].far);
    sleep();
  }

  int number_;
  std::vector<Child> children_;
};

}  // namespace

void run_random_programs(int last_milestone, int count) {
  milestone = last_milestone;
  expecting("a program drawn from the seed to run to its end");
  for (int i = 0; milestone >= 4 && i < 2; ++i) {
    conditions[i] = st_cond_new();
    mutexes[i] = st_mutex_new();
  }
  for (int i = 0; milestone >= 5 && i < most_threads; ++i) channels[i] = socket_channel();

  for (int program = 0; program < count; ++program) {
    // What a kernel's own calls add to the clock must never come to a whole beat.
    simulation::compute(beat - simulation::now() % beat);
    threads_made = 0;
    restless = program % 2 == 1;
    Actor().run();
    for (int turns = 0; threads_alive > 0; ++turns) {
      if (turns == 1000) give_up("some of its threads never finish");
      milestone >= 3 ? static_cast<void>(st_usleep(until_free_beat())) : st_thread_yield();
    }
  }
}

}  // namespace check
