#include <kernel_check.hpp>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace check {
namespace {

constexpr int gave_up = 86;  // GAVE_UP in building.py

const char* name_of(int code) {
  const char* name = strerrorname_np(code);
  return name ? name : "no error's number";
}

}  // namespace

void start_kernel() {
  // It stands for the default action, which is to end the program.
  std::signal(SIGPIPE, [](int) {
    fail("SIGPIPE ended the program: a write to a closed connection raises it, unless ignored");
  });
  expecting("st_init to return");
  const int result = st_init();
  expect(result == 0, "st_init returned %d, not 0", result);
}

void give_up(const char* instead) {
  std::printf("\n%s\n", instead);
  _exit(gave_up);
}

void expect_notes(const char* letters, const char* story) {
  expect(noted(letters), "%s: expected \"%s\", got \"%s\"", story, letters, notes());
}

void expect_error(long result, int code, const char* call) {
  const int found = errno;
  expect(result == -1, "%s: expected it to fail with %s, but it returned %ld", call, name_of(code),
         result);
  expect(found == code, "%s: expected errno to be %s, but it is %d (%s)", call, name_of(code),
         found, name_of(found));
}

st_thread_t create(void* (*start)(void*), void* argument, bool joinable, int size) {
  st_thread_t thread = st_thread_create(start, argument, joinable, size);
  expect(thread != nullptr, "st_thread_create returned NULL, with errno %d (%s)", errno,
         name_of(errno));
  return thread;
}

void let_others_run() {
  for (int turn = 0; turn < 10; ++turn) st_thread_yield();
}

void end_main_and_expect(const char* letters) {
  static const char* wanted;
  wanted = letters;
  const auto at_exit = [](int status, void*) {
    expect(noted(wanted), "the program exited while a thread had still to finish");
    expect(status == 0, "the last thread ended, and the program exited with %d, not 0", status);
    pass();
  };
  on_exit(at_exit, nullptr);
  expecting("the other threads to go on after main's st_thread_exit, and the last to call exit(0)");
  st_thread_exit(nullptr);
  fail("st_thread_exit returned to main");
}

}  // namespace check
