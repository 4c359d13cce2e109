#include <weft/trace/events.hpp>

namespace weft::trace {

constinit Annotators annotators;
constinit thread_local int connecting = -1;

[[gnu::noinline]] void append_create(std::uint64_t id, std::uint64_t creator, const void* site,
                                     unsigned flags, const Thread& thread) {
  append(Kind::create, id, creator, address(site), flags);
  annotators.create(thread, site);
}

[[gnu::noinline]] void append_park(std::uint64_t thread, Reason reason, std::uint64_t object,
                                   const void* site) {
  append(Kind::park, thread, object, address(site), static_cast<unsigned>(reason));
  annotators.park(site);
}

[[gnu::noinline]] void append_object(std::uint64_t thread, Reason reason, const void* object,
                                     const void* site) {
  append(Kind::object, thread, address(object), address(site), static_cast<unsigned>(reason));
  annotators.object(object, site);
}

}  // namespace weft::trace
