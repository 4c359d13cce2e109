#include <weft/sync/condition.hpp>

#include <weft/base/report.hpp>

namespace weft {

void GuardedQueue::refuse(const Thread& self) {
  panic("%s waits on a condition or mutex that is on its shared stack; move it off the stack",
        Label(self).text);
}

}  // namespace weft
