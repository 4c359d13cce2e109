// One HTTP connection, from its first request to its last: the whole job of one thread.
#pragma once

#include "common/server.hpp"

struct Patience {
  Milliseconds request{10'000};  // For a whole request to arrive, or a reply to make progress.
  Milliseconds idle{60'000};     // Between one reply and the next request.
};

void serve_http(Client& client, Patience patience);
