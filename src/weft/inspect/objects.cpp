#include <weft/inspect/objects.hpp>

#include <link.h>

#include <algorithm>
#include <map>

#include <weft/inspect/checkers.hpp>
#include <weft/inspect/whereabouts.hpp>

namespace weft {
namespace {

using trace::Aspect;

// A named object's `first_use` points here, and gdb knows by the tag that this is not code. So a
// later object at the same address does not inherit the name.
struct GivenName {
  std::uint64_t tag = tag_of("given");
  std::string text;
  const void* pointer = nullptr;  // instead of the text: a global that points to it
};

// The primordial thread keeps them, so they go when the scheduler stops.
struct GivenNames final : Attachment {
  static constexpr auto tag = tag_of("objects");
  std::map<const void*, GivenName> by_address;
};

GivenNames* given_names() { return scheduler.primordial.attachments.find<GivenNames>(); }

const GivenName* given_name(const void* object) {
  const GivenNames* names = given_names();
  return names && names->by_address.contains(object) ? &names->by_address.at(object) : nullptr;
}

// Null if memory has run out.
GivenName* keep_name(const void* object, std::string_view text, const void* pointer) {
  const KeepErrno keep;
  auto* names = scheduler.primordial.attachments.get<GivenNames>();
  GivenName* kept = nullptr;
  if (!names) return nullptr;
  allocating([&] {
    GivenName name = {.text = std::string(text), .pointer = pointer};
    kept = &(names->by_address[object] = std::move(name));
  });
  return kept;
}

void trace_given_name(const void* object, const GivenName& name, bool repeated) {
  trace::label(scheduler.current->id, name.pointer ? Aspect::pointer : Aspect::name, repeated,
               trace::address(object), trace::address(name.pointer));
  if (!name.pointer) trace::record_text(trace::Kind::text, scheduler.current->id, name.text);
}

// Or valgrind would complain of the padding among the globals.
const void* as_defined(const void* word) {
  checkers::may_be_padding(std::as_writable_bytes(std::span(&word, 1)));
  return word;
}

// The program's own variables, not those of its libraries.
struct Globals {
  Globals() {
    dl_iterate_phdr([](auto* program, auto,
                       void* self) { return static_cast<Globals*>(self)->take(*program), 1; },
                    this);
  }
  void take(const dl_phdr_info& program) {
    for (int i = 0; i < program.dlpi_phnum; ++i) {
      const auto& segment = program.dlpi_phdr[i];
      if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_W)) continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): .data and .bss are in the last such segment
      first = reinterpret_cast<const void* const*>((program.dlpi_addr + segment.p_vaddr) & -8);
      count = segment.p_memsz / sizeof(void*);
    }
  }

  // A global has its own name. A local has none: a global that holds its address has most likely
  // only been given stale bytes of the stack, as a saved `struct sigaction` is.
  bool may_name(const void* object) const {
    constexpr std::uintptr_t deepest = 8 << 20;
    const Thread& primordial = scheduler.primordial;
    const void* frames = scheduler.current == &primordial ? __builtin_frame_address(0)
                                                          : primordial.context.stack_pointer;
    const bool is_local = trace::address(object) - trace::address(frames) < deepest ||
                          scheduler.current->stack->contains(object);
    return !is_local && !(object >= first && object < first + count);
  }

  // The first that points to an object on the heap. A handle of st.h is such.
  __attribute__((no_sanitize("address", "thread"))) const void* pointer_to(
      const void* object) const {
    if (!may_name(object)) return nullptr;
    for (std::size_t i = 0; i < count; ++i) {
      if ((checkers::at_work ? as_defined(first[i]) : first[i]) == object) return first + i;
    }
    return nullptr;
  }

  const void* const* first = nullptr;
  std::size_t count = 0;
};

}  // namespace

Status set_name(WaitQueue& queue, std::string_view name) {
  this_thread();  // starts the scheduler, if this is the first call
  const GivenName* kept = keep_name(&queue, name, nullptr);
  if (!kept) return Error{ENOMEM};
  queue.first_use = kept;
  trace_given_name(&queue, *kept, false);
  return {};
}

std::string describe_object(const WaitQueue& queue) {
  if (const GivenName* name = given_name(&queue); name && name == queue.first_use)
    return name->text;
  const void* pointer = Globals().pointer_to(&queue);
  const Symbol variable =
      pointer ? variable_at(pointer, sizeof pointer) : variable_at(&queue, sizeof queue);
  if (*variable.text) return variable.text;
  return std::string("at ") + past_wrappers(&queue, Line(queue.first_use)).text;
}

void trace_pointer_to(const void* object) {
  if (GivenNames* names = given_names()) names->by_address.erase(object);  // an earlier object's
  // Globals are used early, so a server that makes a condition for each client soon stops looking.
  static constinit thread_local std::size_t words_left = 2 << 20;
  static const Globals globals;
  if (words_left < globals.count || !globals.may_name(object)) return;
  const void* pointer = globals.pointer_to(object);
  words_left -= pointer ? static_cast<const void* const*>(pointer) - globals.first : globals.count;
  const GivenName* kept = pointer ? keep_name(object, "", pointer) : nullptr;
  if (kept) trace_given_name(object, *kept, false);
}

void repeat_object_names() {
  const GivenNames* names = given_names();
  if (!names) return;
  for (const auto& [object, name] : names->by_address) {
    if (trace::census_room() == 0) break;
    trace_given_name(object, name, true);
  }
}

void repeat_first_use(const WaitQueue& queue) {
  if (given_name(&queue)) return;
  trace::label(scheduler.current->id, Aspect::first_use, true, trace::address(&queue),
               trace::address(queue.first_use));
}

}  // namespace weft
