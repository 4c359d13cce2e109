// The pool. A new stack costs system calls and a page fault; a used one costs nothing. So released
// stacks are kept warm for the next thread, and go back to the system once they have lain unused.
#include <algorithm>
#include <map>

#include <weft/base/shutdown.hpp>
#include <weft/stack/guard.hpp>
#include <weft/stack/slab.hpp>
#include <weft/stack/stack.hpp>

namespace weft {
namespace {

constexpr std::size_t min_stack_size = std::size_t{16} << 10;  // a signal's frame alone takes 4 KiB
constexpr std::size_t always_kept = std::size_t{16} << 20;     // bytes of warm stacks
constexpr Nanos round_length = one_second / 2;  // a stack goes after a whole round without use
constexpr std::size_t few_slabs = 4;  // a program that needs more is making threads in bulk

// All that has to do with stacks of one size.
struct Shelf {
  List<Stack, &Stack::link> warm;  // newest first, since its bytes may still be in the cache
  List<Slab, &Slab::link> with_room;
};

struct Pool {
  std::size_t page = page_size();
  std::map<std::size_t, Shelf> shelves;  // by size
  Shelf* shelf = nullptr;                // the one used last, since most programs use only one
  std::size_t size = 0;                  // of its stacks
  std::size_t slab_count = 0, warm_bytes = 0;
  int round = 0;
  Nanos round_end = 0;
};
constinit thread_local Pool* pool = nullptr;

[[gnu::noinline]] bool choose_shelf(std::size_t size) {
  if (!allocating([&] { pool->shelf = &pool->shelves[size]; })) return false;
  pool->size = size;
  return true;
}

void free_if_unused(Shelf& shelf, Slab& slab) {
  if (slab.in_use > 0) return;
  shelf.with_room.remove(slab);
  delete &slab;
  --pool->slab_count;
}

// Returns to the system the warm stacks that were released before that round, but at most `most`.
// False if there may be more.
[[gnu::noinline]] bool cool_down(int round, std::size_t most = SIZE_MAX) {
  for (auto& [size, shelf] : pool->shelves) {
    for (; most > 0 && !shelf.warm.empty() && shelf.warm.last->round < round; --most) {
      Stack& stack = *shelf.warm.last;
      shelf.warm.remove(stack);
      pool->warm_bytes -= size;
      if (stack.slab->full()) shelf.with_room.push_back(*stack.slab);
      stack.slab->put_back(stack);
      free_if_unused(shelf, *stack.slab);
    }
    for (Slab& slab : shelf.with_room) slab.drop_unused_pages();
  }
  return most > 0;
}

Result<Stack*> take_from_slab(Shelf& shelf, std::size_t size) {
  if (shelf.with_room.empty()) {
    const Result<Slab*> mapped = Slab::map(size);
    if (!mapped) return mapped.error();
    shelf.with_room.push_back(**mapped);
    if (++pool->slab_count > few_slabs) (*mapped)->prepare_all();
  }
  Slab& slab = *shelf.with_room.first;
  const Result<Stack*> stack = slab.take();
  if (slab.full()) shelf.with_room.remove(slab);
  free_if_unused(shelf, slab);  // if its very first stack could not be guarded
  return stack;
}

[[gnu::noinline]] Result<Stack*> take_cold(Shelf& shelf, std::size_t size) {
  const Result<Stack*> stack = take_from_slab(shelf, size);
  if (stack || pool->warm_bytes == 0) return stack;
  empty_pool();  // stacks of other sizes may be holding what is lacking
  return take_from_slab(shelf, size);
}

[[gnu::noinline]] bool start_pool() {
  pool = new (std::nothrow) Pool;
  at_shutdown(Part::stacks, [] {
    empty_pool();
    if (pool && pool->slab_count == 0) delete std::exchange(pool, nullptr);
  });
  return pool != nullptr;
}

}  // namespace

Result<Stack*> acquire_stack(std::size_t size) {
  if (size > max_stack_size) return Error{EINVAL};
  if (!pool && !start_pool()) return Error{ENOMEM};
  size = (std::max(size, min_stack_size) + stack_overhead + pool->page - 1) & ~(pool->page - 1);
  if (size != pool->size && !choose_shelf(size)) return Error{ENOMEM};
  if (pool->shelf->warm.empty()) return take_cold(*pool->shelf, size);
  pool->warm_bytes -= size;
  return &pool->shelf->warm.pop_front();
}

void release_stack(Stack& stack) {
  stack.round = pool->round;
  if (stack.size != pool->size) choose_shelf(stack.size);
  pool->shelf->warm.push_front(stack);
  pool->warm_bytes += stack.size;
  if (pool->warm_bytes > always_kept) trim_pool();
}

[[gnu::noinline]] Nanos trim_pool() {
  if (!pool || pool->warm_bytes <= always_kept) return never;
  const Nanos time = coarse_now();
  if (time >= pool->round_end && cool_down(pool->round, 4096)) {  // a few milliseconds' work
    ++pool->round;
    pool->round_end = time + round_length;
  }
  return std::max<Nanos>(pool->round_end - time, 0);
}

void empty_pool() {
  if (pool) cool_down(pool->round + 1);
}

}  // namespace weft
