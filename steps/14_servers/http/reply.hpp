// What the server says. Like the parser, this does no I/O.
#pragma once

#include "http/request.hpp"

struct Reply {
  http_status status = HTTP_STATUS_OK;
  std::string body;
};

// The site itself:  /  a greeting;  /echo?TEXT  the text, or a POST's body;  /who  the ids of the
// process and the kernel thread that answered.
Reply answer(const Request& request);

// The reply as it is sent.
std::string encode(const Reply& reply, const Request& request);
