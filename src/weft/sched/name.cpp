#include <cinttypes>
#include <cstdio>
#include <string>

#include <weft/sched/thread.hpp>
#include <weft/trace/trace.hpp>

namespace weft {
namespace {

struct Name : Attachment {
  static constexpr Type tag = Type::name;
  explicit Name(Thread& /*thread*/) : Attachment(tag) {}
  std::string text;
};

}  // namespace

[[gnu::noinline]] Status set_name(Thread& thread, std::string_view name) {
  Name* kept = thread.get<Name>();
  if (!kept) return Error{ENOMEM};
  trace::record_text(trace::Kind::name, thread.id, name);
  return allocating([&] { kept->text = name; });
}

const char* name_of(const Thread& thread) {
  if (const Name* name = thread.find<Name>()) return name->text.c_str();
  if (thread.id == idle_id) return "idle";
  return thread.id == primordial_id ? "main" : "";
}

Label::Label(const Thread& thread) {
  const char* name = name_of(thread);
  const char* quote = *name ? "\"" : "";
  std::snprintf(text, sizeof text, "%s %" PRIu64 "%s%s%.120s%s",
                thread.coroutine ? "coroutine" : "thread", thread.id, *name ? " " : "", quote, name,
                quote);
  for (char* c = text; *c; ++c) {  // a name must not be able to steer the terminal
    if (static_cast<unsigned char>(*c) < ' ' || *c == '\x7f') *c = '?';
  }
}

}  // namespace weft
