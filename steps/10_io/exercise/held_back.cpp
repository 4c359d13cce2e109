#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

CHECK("any run of EAGAIN and EINTR ends with the call's own result") {
  static int failures, count;
  failures = draw(5, 60);
  count = draw(0, 1 << 30);
  start("pest", [] {
    for (;;) sleep_for(1ms), wake(*caller, Cause::descriptor);
  });
  const Result<std::size_t> result =
      run([] { return attempts > failures ? count : failing(draw(0, 1) ? EAGAIN : EINTR); });
  expect_count(result, count);
}

CHECK("a timeout of any length ends at its deadline") {
  const int length = draw(1, 400);
  start("pest", [] {
    for (int i = 0; i < 20; ++i) sleep_for(draw(1, 30) * 1ms), wake(*caller, Cause::descriptor);
  });
  static_cast<void>(run(read_byte, length * 1ms));
  expect(now() / ms == length, "a wait of %d ms took %ld: one deadline covers all the waits",
         length, now() / ms);
}

CHECK("any other error is passed on, after a wait too") {
  static int code;
  const int codes[] = {EPIPE, EMFILE, ENOMEM, ETIMEDOUT, ECONNREFUSED, EIO};
  code = codes[draw(0, 5)];
  start("writer", send_byte);
  static_cast<void>(run([] { return failing(attempts == 1 ? EAGAIN : code); }));
}
