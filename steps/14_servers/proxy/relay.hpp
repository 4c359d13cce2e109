// A TCP proxy's work for one client: connect to the real server, and copy bytes both ways.
#pragma once

#include "common/server.hpp"

// Ends when both sides have finished, when one has failed and its last words have been delivered,
// or when no byte has moved for `patience`.
void relay(Client& client, const weft::Address& upstream, Milliseconds patience);
