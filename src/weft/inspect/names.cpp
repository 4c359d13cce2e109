#include <weft/inspect/names.hpp>

#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <string>

#include <weft/inspect/kinds.hpp>
#include <weft/inspect/whereabouts.hpp>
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

StartName::StartName(const Thread& thread) {
  const auto* code = static_cast<const char*>(start_of(thread));
  if (!code) return;
  const Symbol function(code);
  const std::string_view name = function.text;
  // The last two are what g++ and clang make of a lambda that is passed as a function pointer.
  const bool is_lambda =
      name.ends_with("operator") || name.ends_with("_FUN") || name.ends_with("__invoke");
  const Line own = function.offset != 0 ? Line(code) : Line(code + 1, true);
  const Line line = past_wrappers(&thread, own);
  const bool has_name = function.offset == 0 && !name.empty() && !is_lambda &&
                        line.is_outside_wrappers == own.is_outside_wrappers;
  std::memcpy(text, has_name ? function.text : line.text, sizeof text);
}

[[gnu::noinline]] Label::Label(const Thread& thread)
    : Label(thread, *name_of(thread) ? name_of(thread) : StartName(thread).text) {}

Label::Label(const Thread& thread, const char* name) {
  const char* quote = *name ? "\"" : "";
  std::snprintf(text, sizeof text, "%s %" PRIu64 "%s%s%.120s%s",
                is_coroutine(thread) ? "coroutine" : "thread", thread.id, *name ? " " : "", quote,
                name, quote);
  make_printable(text);
}

void make_printable(char* text) {
  for (char* c = text; *c; ++c) {
    if (static_cast<unsigned char>(*c) < ' ' || *c == '\x7f') *c = '?';
  }
}

void trace_start(const Thread& thread) {
  const void* code = start_of(thread);
  if (code) trace::record_at_once(trace::Kind::start, thread.id, trace::address(code));
}

void trace_name(const Thread& thread) {
  if (*name_of(thread)) trace::record_text(trace::Kind::name, thread.id, name_of(thread));
}

}  // namespace weft
