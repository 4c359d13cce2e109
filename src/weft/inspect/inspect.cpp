#include <weft/inspect/inspect.hpp>

#include <weft/base/clock.hpp>
#include <weft/inspect/descriptors.hpp>
#include <weft/inspect/names.hpp>
#include <weft/inspect/usage.hpp>
#include <weft/inspect/whereabouts.hpp>
#include <weft/trace/settings.hpp>

namespace weft {
namespace {

// `weft gdb` reads these, and could not if the compiler had only folded them into the code.
[[gnu::used]] const void* const constants_for_gdb[] = {&never, &guard_size, &stack_overhead};

void start_inspecting() {
  scheduler.find_work = handle_standstill;
  trace::take_census = take_census;
  trace::enabled = *trace::settings().path != '\0';
  trace_name(scheduler.primordial);  // the first event opens the file
  start_sampling_usage();
  start_checkers();
  start_observing_switches();
  start_crash_reports();
}

const char* name_running_thread() {
  static thread_local const Label label(this_thread());  // the program ends with this message
  return label.text;
}

void annotate_create(const Thread& thread, Site site) {
  trace_callers(thread.id, &thread, site);
  trace_start(thread);
}

void annotate_object(const void* object, Site site) {
  trace_callers(scheduler.current->id, object, site);
  trace_pointer_to(object);
}

// Ahead of the program's own constructors, which may start threads.
[[gnu::constructor(101)]] void plug_in() {
  on_scheduler_start = start_inspecting;
  name_culprit = name_running_thread;
  trace::annotators = {
      .create = annotate_create,
      .park = *trace::settings().wrappers ? keep_wait_site_and_callers : keep_wait_site,
      .object = annotate_object,
      .new_descriptor = [](int fd) { trace_descriptor(fd, false); }};
}

}  // namespace
}  // namespace weft
