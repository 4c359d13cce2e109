#include <weft/inspect/names.hpp>

#include <cinttypes>
#include <cstdio>
#include <string>

#include <weft/inspect/kinds.hpp>
#include <weft/timer/idle.hpp>

namespace weft {
namespace {

// It is traced again as the thread ends or is reaped, in case the ring has overwritten it.
struct Name final : Attachment {
  static constexpr auto tag = tag_of("name");
  explicit Name(const Thread& thread) : thread(thread) {}
  ~Name() override {
    if (thread.kept && scheduler.current) trace();
  }
  void on_exit(void* /*result*/) override { trace(); }
  void trace() const { trace::record_text(trace::Kind::name, thread.id, text); }

  const Thread& thread;
  std::string text;
};

}  // namespace

[[gnu::noinline]] Status set_name(Thread& thread, std::string_view name) {
  Name* kept = thread.attachments.get<Name>(thread);
  if (!kept) return Error{ENOMEM};
  trace::record_text(trace::Kind::name, thread.id, name);
  return allocating([&] { kept->text = name; });
}

const char* name_of(const Thread& thread) {
  if (const Name* name = thread.attachments.find<Name>()) return name->text.c_str();
  if (thread.id == idle_id) return "idle";
  return thread.id == primordial_id ? "main" : "";
}

Label::Label(const Thread& thread) {
  const char* name = name_of(thread);
  const char* quote = *name ? "\"" : "";
  std::snprintf(text, sizeof text, "%s %" PRIu64 "%s%s%.120s%s",
                is_coroutine(thread) ? "coroutine" : "thread", thread.id, *name ? " " : "", quote,
                name, quote);
  for (char* c = text; *c; ++c) {  // a name must not be able to steer the terminal
    if (static_cast<unsigned char>(*c) < ' ' || *c == '\x7f') *c = '?';
  }
}

void trace_name(const Thread& thread) {
  if (*name_of(thread)) trace::record_text(trace::Kind::name, thread.id, name_of(thread));
}

}  // namespace weft
