// Step 13: a State Threads program, in C. It sorts numbers by sleeping: one thread for each
// argument sleeps that many milliseconds, and then prints it.
//
//   step13 [MILLISECONDS...]
#include <st.h>
#include <stdio.h>
#include <stdlib.h>

static void fail(const char* what) {
  perror(what);
  exit(1);
}

static st_utime_t parse_milliseconds(const char* text) {
  char* end = NULL;
  const long value = strtol(text, &end, 10);
  if (end == text || *end != '\0' || value < 0 || value > 60000) {
    fprintf(stderr, "step13: \"%s\" is not a number of milliseconds from 0 to 60000\n", text);
    exit(2);
  }
  return value;
}

static void* sleeper(void* argument) {
  const char* text = argument;
#ifdef WEFT_ST_H  // the original library has no names for threads
  weft_set_name(st_thread_self(), text);
#endif
  if (st_usleep(parse_milliseconds(text) * 1000) != 0) fail("st_usleep");
  printf("%s\n", text);
  return NULL;
}

int main(int argc, char** argv) {
  static char* examples[] = {"30", "10", "40", "20", NULL};
  char** numbers = argc > 1 ? argv + 1 : examples;

  // Phase one: start. From here on, main is the primordial thread.
  if (st_init() != 0) fail("st_init");

  // Phase two: create. None of the new threads runs yet.
  for (; *numbers; ++numbers) {
    if (!st_thread_create(sleeper, *numbers, /*joinable=*/0, /*stack_size=*/0)) {
      fail("st_thread_create");
    }
  }
  puts("main hands over");

  // Phase three: hand over. This never returns; the program ends with its last thread.
  st_thread_exit(NULL);
}
