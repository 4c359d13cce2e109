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

namespace {

struct Writer {
  File file;
  Stamper stamper;
  std::uint64_t slot = 0;         // where the next record goes
  std::uint64_t check_slot = 0;   // at this slot, prepare() has work to do first
  std::uint64_t next_census = 0;  // as a count of records
};
constinit thread_local Writer writer;

void close_file() {
  writer.file.close();
  writer = {};
}

bool open_file() {
  if (!writer.file.open()) return enabled = false;
  // A forked child lets go of its parent's file, and opens a sibling at its first event.
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, close_file);
  at_shutdown(Part::trace, close_file);
  return true;
}

// The rare work before a record: opening the file, taking a census, growing, wrapping.
[[gnu::noinline]] bool prepare(Kind kind) {
  const int callers_errno = errno;
  File& file = writer.file;
  if (file.header || open_file()) {
    const std::uint64_t count = file.header->count;
    if (count >= writer.next_census && kind != Kind::text) {
      writer.next_census = count + file.header->capacity / 4;
      if (take_census && !take_census()) writer.next_census = count;
    }
    if (writer.slot == file.slots && file.slots < file.header->capacity) {
      file.grow();
      writer.next_census = std::min(writer.next_census, count + file.header->capacity / 4);
    }
    if (writer.slot == file.slots) writer.slot = 0;
    const std::uint64_t until_census =
        std::max(writer.next_census, file.header->count + 1) - file.header->count;
    writer.check_slot = std::min(file.slots, writer.slot + until_census);
  }
  errno = callers_errno;
  return enabled;
}

void write(Record record) {
  if (writer.slot == writer.check_slot && !prepare(record.kind)) return;
  record.time = writer.stamper.stamp();
  writer.file.ring[writer.slot++] = record;
  // The count goes up last, so that whoever reads the file sees only whole records.
  std::atomic_ref count(writer.file.header->count);
  count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_release);
}

}  // namespace

void checkpoint() {
  if (enabled && writer.slot == writer.check_slot) prepare(Kind::census);
}

std::uint64_t census_room() {
  constexpr std::uint64_t longest_thread = 80;  // nearly all of that is a name of 1,024 bytes
  const std::uint64_t used = writer.file.header->count + longest_thread;
  return std::max(writer.next_census, used) - used;
}

[[gnu::flatten, gnu::noinline]] void append(Kind kind, std::uint64_t thread, std::uint64_t a,
                                            std::uint64_t b, unsigned detail) {
  write({0, static_cast<std::uint32_t>(thread), kind, static_cast<std::uint8_t>(detail), 0, a, b});
}

void append_text(Kind kind, std::uint64_t thread, std::string_view text) {
  text = text.substr(0, 1024);
  auto size = static_cast<std::uint16_t>(text.size());
  do {
    std::uint64_t piece[2] = {};
    text.remove_prefix(text.copy(reinterpret_cast<char*>(piece), sizeof piece));
    write({0, static_cast<std::uint32_t>(thread), kind, 0, size, piece[0], piece[1]});
    kind = Kind::text;
    size = 0;
  } while (!text.empty() && enabled);
}

}  // namespace weft::trace
