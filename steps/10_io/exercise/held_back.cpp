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
  expect(result && *result == static_cast<std::size_t>(count),
         "the call gives %d at try %d, but retry does not return that", count, failures + 1);
  expect(attempts == failures + 1, "the call is made again after it has succeeded");
}

CHECK("a timeout of any length ends at its deadline") {
  const int length = draw(1, 400);
  start("pest", [] {
    for (int i = 0; i < 20; ++i) sleep_for(draw(1, 30) * 1ms), wake(*caller, Cause::descriptor);
  });
  expect(run(read_byte, length * 1ms).timed_out(), "a wait that runs out of time must give ETIME");
  expect(now() / ms == length, "a wait of %d ms took %ld", length, now() / ms);
}

CHECK("any other error is passed on, after a wait too") {
  static int code;
  const int codes[] = {EPIPE, EMFILE, ENOMEM, ETIMEDOUT, ECONNREFUSED, EIO};
  code = codes[draw(0, 5)];
  start("writer", send_byte);
  const Result<std::size_t> result = run([] { return failing(attempts == 1 ? EAGAIN : code); });
  expect(result.error().code == code && attempts == 2,
         "the second try fails with \"%s\", but retry does not return that at once",
         Error{code}.message().c_str());
}

CHECK("with no timeout the wait has no end") {
  start("writer", [] { sleep_for(draw(1, 1000) * 1h), send_byte(); });
  expect(run(read_byte, forever).value_or(0) == 1, "a byte came after hours, and is not returned");
}
