// A C++98 program that uses libco's other headers, and prints what they give.
#include <co_closure.h>
#include <co_routine_inner.h>
#include <co_routine_specific.h>
#include <coctx.h>
#include <stdio.h>

struct Tally {
  int count;
};
CO_ROUTINE_SPECIFIC(Tally, ones)
CO_ROUTINE_SPECIFIC(Tally, tens)

static pthread_key_t key;

static void* count(void* name) {
  printf("%s %d %d %s\n", static_cast<char*>(name), ++ones->count, tens->count += 10,
         co_getspecific(key) ? "set" : "unset");
  co_setspecific(key, name);
  return name;
}

static void use_specifics() {
  pthread_key_create(&key, free);
  char names[2][2] = {"a", "b"};
  stCoRoutine_t* routines[2];
  for (int i = 0; i < 2; ++i) {
    co_create(&routines[i], NULL, count, names[i]);
    co_resume(routines[i]);
  }
  co_reset(routines[0]);
  co_resume(routines[0]);
  for (int i = 0; i < 2; ++i) co_free(routines[i]);
}

static void use_closures() {
  int total = 0, step = 5;
  co_ref(shared, total);
  co_func(Add, shared, step) { shared.total += step++; }
  co_func_end;
  co_func(Greet) { puts("hello"); }
  co_func_end;

  Add add(shared, step);
  stCoClosure_t& closure = add;
  closure.exec();
  closure.exec();
  printf("total %d step %d\n", total, step);
  Greet().exec();
}

int main() {
  co_init_curr_thread_env();
  use_specifics();
  use_closures();
}
