#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

CHECK("a timeout of any length is the socket's own") {
  connect_ends(0, {draw(0, 3), draw(1, 999) * 1000L});
  timeval limit = {};  // as Linux has rounded it
  socklen_t size = sizeof limit;
  getsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, &size);
  const long length = limit.tv_sec * 1000 + limit.tv_usec / 1000;
  enable_hooks();
  expect_error(read_some(), EAGAIN, "a read that times out");
  expect(now() / 1'000'000 == length,
         "a read with a timeout of %ld ms took %ld: it is the sum of tv_sec and tv_usec, as they "
         "are at this read",
         length, now() / 1'000'000);
}

CHECK("the flags are asked for at each read") {
  connect_ends(draw(0, 1) ? SOCK_NONBLOCK : 0);
  enable_hooks();
  for (int round = 0; round < 4; ++round) {
    const int flags = fcntl(ends[0], F_GETFL) ^ O_NONBLOCK;
    fcntl(ends[0], F_SETFL, flags);
    const Nanos before = now();
    read_some();
    const bool waited = now() - before >= 50'000'000;
    expect(waited == !(flags & O_NONBLOCK),
           "O_NONBLOCK has been %s, but the hook %s: the program may change the flags at any time, "
           "and each read must go by them as they are then",
           waited ? "set" : "cleared", waited ? "waits" : "does not wait");
  }
}

CHECK("of two readers, the one that finds nothing waits again") {
  make_pipe();
  for (const char* name : {"A", "B"}) {
    start(name, [] {
      enable_hooks();
      note(read(ends[0], buffer, sizeof buffer) == 5 ? '+' : '-');
    });
  }
  rule("a reader that is woken for bytes that another has taken must look again, and park again");
  for (int round = 0; round < 2; ++round) sleep_for(draw(1, 20) * 1ms), send_hello();
  sleep_for(1ms);
  expect(noted("++"), "two readers do not each get one of two messages");
}
