// One echo server, written twice. Each sends back whatever a client sends, hangs up on a client
// that is silent for `patience`, and returns when its thread is interrupted.
#pragma once

#include <chrono>

#include <weft/net/socket.hpp>

// After accept has failed, most likely for want of a descriptor. The client is still waiting, so
// to try again at once would be to spin.
inline constexpr std::chrono::milliseconds accept_pause(10);

void serve_with_threads(weft::Socket& listener, std::chrono::milliseconds patience);
void serve_with_callbacks(weft::Socket& listener, std::chrono::milliseconds patience);
