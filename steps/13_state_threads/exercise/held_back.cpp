#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

CHECK("any true `joinable` and any stack size are honoured") {
  for (const int sign : {1, -1}) {
    const int joinable = sign * 256 * draw(1, 1000);
    const std::size_t size = draw(200'000, 2'000'000);
    create(joinable, static_cast<int>(size));
    expect(newest().kept, "joinable = %d gives a detached thread: in C every value but 0 is true",
           joinable);
    expect(newest().stack->size >= size,
           "a stack of %zu bytes was asked for, but it has %zu: the whole stack_size must reach "
           "the kernel",
           size, newest().stack->size);
  }
}

CHECK("threads joined in any order give their own results") {
  rule(
      "each join is of the thread whose handle it is given, and nothing is kept from one call to "
      "the next");
  constexpr int count = 7;
  int values[count];
  st_thread_t handles[count];
  for (int i = 0; i < count; ++i) handles[i] = st_thread_create(echo, &values[i], 1, 0);
  const int stride = draw(1, count - 1);
  for (int turn = 1; turn <= count; ++turn) {
    const int i = turn * stride % count;
    void* result = nullptr;
    expect(st_thread_join(handles[i], &result) == 0, "join %d of %d fails", turn, count);
    expect(result == &values[i], "join %d of %d does not give its thread's result", turn, count);
  }
}
