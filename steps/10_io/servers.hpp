// One echo server, written twice. Each sends back whatever a client sends, hangs up on a client
// that is silent for `patience`, and returns when its thread is interrupted.
#pragma once

#include <chrono>

#include <weft/net/socket.hpp>

void serve_with_threads(weft::Socket& listener, std::chrono::milliseconds patience);
void serve_with_callbacks(weft::Socket& listener, std::chrono::milliseconds patience);
