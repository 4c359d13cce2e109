#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

namespace grading {

CHECK("of many descriptors, just those that are ready have their readers woken") {
  rule(
      "epoll reports each change once, so every report that epoll_wait gives must be dispatched, "
      "whatever its descriptor; and it must be told no more room than the array has");
  constexpr int most = 300;
  const int count = draw(200, most);
  Pair pairs[most];
  const Thread* readers[most];
  bool sent[most];
  for (int i = 0; i < count; ++i) {
    pairs[i] = pipe_ends();
    readers[i] = &waiter(pairs[i].near, POLLIN);
  }
  for (int i = 0; i < count; ++i) sent[i] = draw(0, 3) > 0 && send_bytes(pairs[i].far);
  for (int i = 0; i < count; ++i) settle();  // an answer may take one report at a time
  for (int i = 0; i < count; ++i) {
    expect(
        has_ended(*readers[i]) == sent[i], "of %d pipes, fd %d %s", count, pairs[i].near,
        sent[i] ? "has bytes, but its reader is not woken" : "is empty, but its reader is woken");
  }
}

CHECK("any mix of readers and writers is woken in order") {
  const Pair pair = sockets();
  fill(pair.near);
  rule("dispatch judges each watch by its own `events`, and wakes them in the order of the list");
  std::string readers, writers;
  for (const char* name : {"A", "B", "C", "D", "E", "F", "G", "H"}) {
    const bool reads = draw(0, 1) == 1;
    (reads ? readers : writers) += name;
    waiter(pair.near, reads ? POLLIN : POLLOUT, name);
  }
  send_bytes(pair.far);
  settle();
  expect(noted(readers.c_str()), "bytes should wake \"%s\", but woke \"%s\"", readers.c_str(),
         notes());
  shutdown(pair.near, SHUT_RDWR);
  settle();
  expect(noted((readers + writers).c_str()), "a hang-up should wake \"%s\", but woke \"%s\"",
         writers.c_str(), notes() + readers.size());
}

CHECK("a timeout of any length is rounded up") {
  waiter(pipe_ends().near, POLLIN);
  timed_wait(draw(1, 4 * ms));
}

}  // namespace grading
