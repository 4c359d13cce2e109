#include <weft/trace/trace.hpp>

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include <weft/base/shutdown.hpp>
#include <weft/trace/file.hpp>
#include <weft/trace/stamp.hpp>

namespace weft::trace {

constinit thread_local bool enabled = true;
constinit thread_local CensusTaker take_census = nullptr;
constinit thread_local LastWords before_closing = nullptr;

namespace {

struct Writer {
  File file;
  Stamper stamper;
  std::uint64_t slot = 0;         // where the next record goes
  std::uint64_t check_slot = 0;   // at this slot, prepare() has work to do first
  std::uint64_t next_census = 0;  // as a count of records
  std::uint64_t census_end = 0;   // likewise: where the one under way must stop
  File parents;                   // after a fork, until this process has a file of its own
};
constinit thread_local Writer writer;

void close_file() {
  if (before_closing) before_closing();
  writer.file.close();
  writer.parents.close();
  writer = {};
}

// A forked child opens a sibling at its first event. Until then it holds on to its parent's file,
// which shows that the run goes on even if the parent ends at once, as a daemon's does.
void leave_parents_file() {
  if (!writer.file.header) return;
  writer.file.close_descriptor();
  writer = {.file = {}, .stamper = {}, .parents = writer.file};
}

bool open_file() {
  const bool opened = writer.file.open();
  writer.parents.close();
  if (!opened) return enabled = false;
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, leave_parents_file);
  at_shutdown(Part::trace, close_file);
  return true;
}

// A census takes at most a quarter of the ring, and the program then gets at least twice as much.
// So the ring always holds a whole census, and their cost for each event has a bound.
void hold_census(const Header& header) {
  const std::uint64_t start = header.count;
  writer.census_end = start + header.capacity / 4;
  writer.next_census = UINT64_MAX;
  const bool taken = !take_census || take_census();
  const std::uint64_t period = std::max(header.capacity / 4, 3 * (header.count - start));
  writer.next_census = taken ? start + period : start;
}

// It goes on from the record before, so no census may part them.
bool is_sequel(Kind kind) {
  return kind == Kind::text || kind == Kind::caller || kind == Kind::start;
}

// The rare work before a record: opening the file, taking a census, growing, wrapping.
[[gnu::noinline]] bool prepare(Kind kind) {
  const int callers_errno = errno;
  File& file = writer.file;
  if (file.header || open_file()) {
    if (file.header->count >= writer.next_census && !is_sequel(kind)) hold_census(*file.header);
    if (writer.slot == file.slots && file.slots < file.header->capacity && !file.grow()) {
      writer.census_end = std::min(writer.census_end, file.header->count);  // the ring has shrunk
      writer.next_census = std::min(writer.next_census, file.header->count + file.slots / 4);
    }
    if (writer.slot == file.slots) writer.slot = 0;
    const std::uint64_t until_census =
        std::max(writer.next_census, file.header->count + 1) - file.header->count;
    writer.check_slot = writer.slot + std::min(file.slots - writer.slot, until_census);
  }
  errno = callers_errno;
  return enabled;
}

bool has_slot() { return writer.slot != writer.check_slot; }

void store(Record record) {
  record.time = writer.stamper.previous();
  writer.file.ring[writer.slot++] = record;
  // The count goes up last, so that whoever reads the file sees only whole records.
  std::atomic_ref count(writer.file.header->count);
  count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_release);
}

void write(Record record, bool at_once = false) {
  if (!has_slot() && !prepare(record.kind)) return;
  if (!at_once) writer.stamper.stamp();
  store(record);
}

Record make_record(Kind kind, std::uint64_t thread, std::uint64_t a, std::uint64_t b,
                   unsigned detail) {
  return {0, static_cast<std::uint32_t>(thread), kind, static_cast<std::uint8_t>(detail), 0, a, b};
}

// Apart, so that the usual way makes no call, and has no registers to save for one.
template <bool at_once>
[[gnu::noinline]] void append_slowly(Kind kind, std::uint64_t thread, std::uint64_t a,
                                     std::uint64_t b, unsigned detail) {
  write(make_record(kind, thread, a, b, detail), at_once);
}

}  // namespace

void checkpoint() {
  if (enabled && !has_slot()) prepare(Kind::census);
}

std::uint64_t census_room() {
  constexpr std::uint64_t longest_thread = 96;  // most of that is a name of 1,024 bytes
  const std::uint64_t used = writer.file.header->count + longest_thread;
  return std::max(writer.census_end, used) - used;
}

std::int64_t last_time() { return writer.stamper.previous(); }

[[gnu::flatten, gnu::noinline]] void append(Kind kind, std::uint64_t thread, std::uint64_t a,
                                            std::uint64_t b, unsigned detail) {
  if (!has_slot() || !writer.stamper.try_stamp())
    return append_slowly<false>(kind, thread, a, b, detail);
  store(make_record(kind, thread, a, b, detail));
}

[[gnu::flatten, gnu::noinline]] void append_at_once(Kind kind, std::uint64_t thread,
                                                    std::uint64_t a, std::uint64_t b) {
  if (!has_slot()) return append_slowly<true>(kind, thread, a, b, 0);
  store(make_record(kind, thread, a, b, 0));
}

void append_text(Kind kind, std::uint64_t thread, std::string_view text) {
  text = text.substr(0, longest_text);
  auto size = static_cast<std::uint16_t>(text.size());
  do {
    std::uint64_t piece[2] = {};
    text.remove_prefix(text.copy(reinterpret_cast<char*>(piece), sizeof piece));
    write({0, static_cast<std::uint32_t>(thread), kind, 0, size, piece[0], piece[1]},
          kind == Kind::text);
    kind = Kind::text;
    size = 0;
  } while (!text.empty() && enabled);
}

}  // namespace weft::trace
