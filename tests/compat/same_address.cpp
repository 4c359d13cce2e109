// A libco program: two coroutines on one shared stack print where their buffer is, and what is in
// it. With the argument "resume" main drives them; with "poll" they sleep under the event loop.
// The idea is that of libco's example_copystack.cpp.
#include <co_routine.h>
#include <stdio.h>
#include <string.h>

static bool sleeps_in_poll;
static int finished;

static void* print_buffer(void* name) {
  co_enable_hook_sys();
  char buffer[128];
  snprintf(buffer, sizeof buffer, "%s", static_cast<const char*>(name));
  for (int round = 0; round < 2; ++round) {
    if (sleeps_in_poll) {
      poll(0, 0, 1000);  // NOLINT(modernize-use-nullptr): this file is C++98
    } else {
      co_yield (co_self());
    }
    printf("%p %s\n", static_cast<void*>(buffer), buffer);
  }
  ++finished;
  return name;
}

static int until_both_finish(void* /*unused*/) { return finished == 2 ? -1 : 0; }

int main(int count, char** arguments) {
  sleeps_in_poll = count > 1 && strcmp(arguments[1], "poll") == 0;
  stCoRoutineAttr_t attributes;
  attributes.share_stack = co_alloc_sharestack(1, 128 * 1024);
  char names[2][8] = {"first", "second"};
  stCoRoutine_t* routines[2];
  for (int i = 0; i < 2; ++i) co_create(&routines[i], &attributes, print_buffer, names[i]);
  for (int i = 0; i < (sleeps_in_poll ? 2 : 6); ++i) co_resume(routines[i % 2]);
  co_eventloop(co_get_epoll_ct(), until_both_finish, &finished);
  weft_free_sharestack(attributes.share_stack);
}
