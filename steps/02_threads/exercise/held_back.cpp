#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

namespace grading {
namespace {

constexpr int lives = 60;
int life_of[max_threads];  // which of them has each number now
int born = 0;
int round_now = 1;
int ended_in[lives];  // the round, or 0

void live(const char* name);

void give_birth() {
  int n = 2;
  while (n < max_threads && threads[n].alive) ++n;
  if (born < lives && create(live, "")) life_of[n] = born++;
}

// Only for an older thread, so that no two wait for each other.
void wait_for_an_elder() {
  const int n = check::draw(2, max_threads - 1);
  const int life = life_of[n];
  if (!threads[n].alive || life >= life_of[current]) return;
  wait_for(n);
  expect(ended_in[life] != 0,
         "wait_for returns before the thread has ended, when numbers are used again and several "
         "threads wait: each waiter must watch for the end of just the thread that had the number "
         "when it began");
  expect(round_now <= ended_in[life] + 1,
         "wait_for returns %d rounds after the thread has ended: the record of an end must last "
         "until every waiter has seen it, whatever happens to that number meanwhile",
         round_now - ended_in[life]);
}

void live(const char* /*name*/) {
  for (int acts = check::draw(0, 6); acts > 0; --acts) {
    void (*const choices[])() = {yield, give_birth, wait_for_an_elder};
    choices[check::draw(0, 2)]();
  }
  ended_in[life_of[current]] = round_now;
  if (check::draw(0, 1) == 0) end_from_within();
}

}  // namespace

CHECK("threads come, wait and go in any order") {
  for (; born < lives || pick_next() != current; ++round_now) {
    expect(round_now < 20 * lives,
           "a waiter never sees its thread's end: the record of it must last until every waiter "
           "has seen it, even if the number is used again, and ends again, meanwhile");
    give_birth();
    yield();
  }
  expect(std::count(ended_in, ended_in + lives, 0) == 0,
         "a thread stopped being alive before it had finished: only its own end may clear that");
}

}  // namespace grading
