// Runs the jobs in its arguments. Each is NAME,PRIORITY,ARRIVAL,WORK[,SLEEP,WORK...], in ms. With
// SHOW_QUEUE set, each marks the trace with the kernel's own run queue whenever it starts to work.
#include <cstdlib>
#include <sstream>
#include <vector>

#include <weft/weft.hpp>

namespace {

void show_queue() {
  std::string ids;
  for (const weft::Thread& thread : weft::scheduler.run_queue)
    ids += std::to_string(thread.id) + " ";
  if (std::getenv("SHOW_QUEUE")) weft::mark("queue " + ids);
}

void run(const std::vector<int>& numbers) {
  using std::chrono::milliseconds;
  weft::sleep_until(weft::Clock::time_point(milliseconds(numbers[1])));
  for (std::size_t i = 2; i < numbers.size(); ++i) {
    if (i % 2 != 0) {
      weft::sleep_for(milliseconds(numbers[i]));
      continue;
    }
    show_queue();
    weft::work(milliseconds(numbers[i]));
  }
}

}  // namespace

int main(int count, char** arguments) {
  std::vector<weft::Task<>> tasks;
  for (const char* argument : std::span(arguments, count).subspan(1)) {
    std::istringstream fields(argument);
    std::string name;
    std::getline(fields, name, ',');
    std::vector<int> numbers;
    for (std::string field; std::getline(fields, field, ',');) numbers.push_back(std::stoi(field));
    tasks.push_back(weft::spawn({.name = name}, [numbers] {
      weft::set_priority(weft::this_thread(), numbers[0]);
      run(numbers);
    }));
  }
}
