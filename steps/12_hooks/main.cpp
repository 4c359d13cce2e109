// Step 12: hooks. Three threads query a database through a library that blocks.
//
//   step12       with hooks, so that the library's read parks only its own thread
//   step12 off   without, which is all that step 11 allows
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <string_view>

#include <weft/base/report.hpp>
#include <weft/hooks/hooks.hpp>
#include <weft/io/file.hpp>
#include <weft/task/launch.hpp>
#include <weft/timer/wait.hpp>

#include "library.h"

using std::chrono::milliseconds;

bool use_hooks = true;
const weft::Clock::time_point start = weft::Clock::now();

// A slow database: the square of n takes it n milliseconds.
void database(int fd) {
  weft::File client = weft::File::adopt(fd).value();
  int number = 0;
  char* bytes = reinterpret_cast<char*>(&number);
  if (client.read_fully({bytes, sizeof number}).value_or(0) != sizeof number) return;
  weft::sleep_for(milliseconds(number));
  number *= number;
  client.write({bytes, sizeof number});
}

// An ordinary blocking socket, with a database thread at its other end.
int connect_to_database(int number) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
    weft::panic("socketpair: %s", weft::Error{errno}.message().c_str());
  }
  weft::launch("db " + std::to_string(number), [fd = ends[1]] { database(fd); });
  return ends[0];
}

void client(int number) {
  if (use_hooks) weft::enable_hooks();
  const int fd = connect_to_database(number);
  const int square = query_square(fd, number);
  close(fd);
  std::printf("%3d ms  %-3s  %d squared: %s\n",
              static_cast<int>((weft::Clock::now() - start) / milliseconds(1)),
              weft::name_of(weft::this_thread()), number,
              square < 0 ? "no answer" : std::to_string(square).c_str());
}

int main(int argc, char** argv) {
  use_hooks = argc == 1;
  if (!use_hooks && std::string_view(argv[1]) != "off") {
    std::fputs("usage: step12 [off]\n", stderr);
    return 2;
  }
  weft::launch("ann", [] { client(30); });
  weft::launch("bob", [] { client(10); });
  weft::launch("cy", [] { client(150); });
  weft::exit_thread();
}
