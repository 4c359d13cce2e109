// Tampers with the scheduler. ann and bob each run once, while main is parked.
//
//   step06_seams             nobody wakes main
//   step06_seams find_work   the scheduler asks us what to do when nobody can run
//   step06_seams watchful    it asks before every switch
//   step06_seams detour      we make the switches to ann and bob ourselves
//   step06_seams twice       ann is put in the run queue twice
#include <cstdio>
#include <string_view>

#include <weft/task/launch.hpp>

using namespace weft;

void run() { std::printf("%s runs\n", name_of(this_thread())); }

void rescue_main() {
  const bool stuck = scheduler.run_queue.empty();
  std::printf("  find_work: %s\n", stuck ? "nobody can run, so wake main" : "nothing to do");
  if (stuck) wake(scheduler.primordial);
}

void announce(Thread& self, Thread& next) {
  std::printf("  detour: from %s to %s\n", name_of(self), name_of(next));
  switch_context(self.context, next.context, scheduler.runtime);
}

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  const bool rescued = mode == "find_work" || mode == "watchful" || mode == "detour";
  if (argc > 2 || !(rescued || mode.empty() || mode == "twice")) {
    std::fputs("usage: step06_seams [find_work|watchful|detour|twice]\n", stderr);
    return 2;
  }
  this_thread();  // starts the scheduler, which would otherwise overwrite what we set

  if (rescued) scheduler.find_work = rescue_main;
  if (mode == "watchful") scheduler.watchful = true;
  if (mode == "detour") scheduler.detour = announce;
  Thread& ann = launch("ann", run);
  launch("bob", run);
  if (mode == "twice") make_runnable(ann);
  park();
  run();
}
