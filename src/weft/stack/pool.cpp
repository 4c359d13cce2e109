// The pool. A new stack costs system calls and a page fault; a used one costs nothing. So released
// stacks are kept warm for the next thread, up to a limit, and past it go back to the system.
#include <algorithm>
#include <array>
#include <map>

#include <weft/base/shutdown.hpp>
#include <weft/stack/guard.hpp>
#include <weft/stack/slab.hpp>
#include <weft/stack/stack.hpp>

namespace weft {
namespace {

constexpr std::size_t min_stack_size = std::size_t{16} << 10;  // a signal's frame alone takes 4 KiB
constexpr std::size_t max_warm_bytes = std::size_t{64} << 20;
constexpr std::size_t few_slabs = 4;  // a program that needs more is making threads in bulk

struct Pool {
  std::size_t page = page_size();
  std::size_t slab_count = 0;
  std::map<std::size_t, List<Slab, &Slab::link>> slabs_with_room;  // by stack size
  std::size_t warm_count = 0, warm_bytes = 0;
  std::array<Stack*, max_warm_bytes / min_stack_size> warm{};  // oldest first
};
constinit thread_local Pool* pool = nullptr;

// Returns the oldest warm stacks to the system. Doing many at once lets whole slabs go in one call.
[[gnu::noinline]] void cool_down(std::size_t bytes_to_keep) {
  std::size_t cooled = 0;
  while (pool->warm_bytes > bytes_to_keep) pool->warm_bytes -= pool->warm[cooled++]->size;
  const std::span oldest(pool->warm.data(), cooled);
  std::sort(oldest.begin(), oldest.end());  // brings each slab's stacks together
  for (std::size_t i = 0; i < cooled; ++i) {
    Slab* slab = oldest[i]->slab;
    auto& with_room = pool->slabs_with_room[slab->size];
    if (slab->full()) with_room.push_back(*slab);
    slab->put_back(*oldest[i]);
    if (slab->in_use == 0) {
      with_room.remove(*slab);
      delete slab;
      --pool->slab_count;
    } else if (i + 1 == cooled || oldest[i + 1]->slab != slab) {
      slab->drop_unused_pages();
    }
  }
  std::shift_left(pool->warm.begin(), pool->warm.begin() + pool->warm_count,
                  static_cast<std::ptrdiff_t>(cooled));
  pool->warm_count -= cooled;
}

[[gnu::noinline]] bool start_pool() {
  pool = new (std::nothrow) Pool;
  if (!pool) return false;
  at_shutdown(Part::stacks, [] {
    cool_down(0);
    if (pool->slab_count == 0) delete std::exchange(pool, nullptr);
  });
  return true;
}

// The newest, since its bytes are the likeliest to be in the cache still.
Stack* take_warm(std::size_t size) {
  for (std::size_t i = pool->warm_count; i-- > 0;) {
    Stack* stack = pool->warm[i];
    if (stack->size != size) continue;
    pool->warm[i] = pool->warm[--pool->warm_count];
    pool->warm_bytes -= size;
    return stack;
  }
  return nullptr;
}

[[gnu::noinline]] Result<Stack*> take_cold(std::size_t size) {
  List<Slab, &Slab::link>* with_room = nullptr;
  if (!allocating([&] { with_room = &pool->slabs_with_room[size]; })) return Error{ENOMEM};
  if (with_room->empty()) {
    const Result<Slab*> mapped = Slab::map(size);
    if (!mapped) return mapped.error();
    with_room->push_back(**mapped);
    if (++pool->slab_count > few_slabs) (*mapped)->prepare_all();
  }
  Slab& slab = *with_room->first;
  const Result<Stack*> stack = slab.take();
  if (slab.full() || slab.in_use == 0) with_room->remove(slab);
  if (slab.in_use == 0) {  // its very first stack could not be guarded
    delete &slab;
    --pool->slab_count;
  }
  return stack;
}

}  // namespace

Result<Stack*> acquire_stack(std::size_t size) {
  if (size > max_stack_size) return Error{EINVAL};
  if (!pool && !start_pool()) return Error{ENOMEM};
  size = (std::max(size, min_stack_size) + stack_overhead + pool->page - 1) & ~(pool->page - 1);
  if (Stack* stack = take_warm(size)) return stack;
  return take_cold(size);
}

void release_stack(Stack& stack) {
  pool->warm[pool->warm_count++] = &stack;
  pool->warm_bytes += stack.size;
  if (pool->warm_bytes > max_warm_bytes) cool_down(max_warm_bytes / 4 * 3);
}

}  // namespace weft
