/// @file
/// What people call a mutex, a condition or the like: the name that it was given, or else the
/// global variable that is it or points to it, or else the line that first used it.
#pragma once

#include <string>
#include <string_view>

#include <weft/sync/wait_queue.hpp>

namespace weft {

/// Names a mutex, a condition, a semaphore or a reader/writer lock. ENOMEM.
Status set_name(WaitQueue& queue, std::string_view name);
Status set_name(auto& object, std::string_view name) requires requires { object.queue(); }
{ return set_name(object.queue(), name); }

/// `table` or `at main.cpp:12`, for messages. It is slow.
std::string describe_object(const WaitQueue& queue);

/// Tells the trace of a global that points to an object, which has just had its first use.
void trace_pointer_to(const void* object);

/// In a census, these repeat every given name and pointer, and where one object was first used.
void repeat_object_names();
void repeat_first_use(const WaitQueue& queue);

}  // namespace weft
