// Threads made from lambdas of several lines, and a vector whose destructor joins some. The tests
// find lines by the comments at their ends.
#include <vector>

#include <weft/weft.hpp>

int main() {
  const weft::Task spawned = weft::spawn([] {  // opens a spawn
    weft::yield();
  });
  const auto tried = weft::try_spawn({}, [] {  // opens a try
    weft::yield();
  });
  weft::launch([] {  // opens a launch
    weft::yield();
  });
  const auto created = weft::Coroutine::create({}, [] {  // opens a creation
    weft::yield();
  });
  {
    std::vector<weft::Task<>> tasks;
    tasks.reserve(5);
    for (int i = 0; i < 5; ++i) tasks.push_back(weft::spawn("member", [] { weft::yield(); }));
  }  // destroys the vector
}
