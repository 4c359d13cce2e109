// The two logs. Until open_logs is called, errors go to standard error and requests nowhere.
#pragma once

#include <string>
#include <string_view>

// Appends to access.log and error.log in `folder`, which is made if need be. Throws on failure.
void open_logs(const std::string& folder);

// One line, after the time and the process id.
void log_access(const std::string& line);
void log_error(const std::string& line);

// Puts a stranger's text in quotes, as plain ASCII. Otherwise it could end its field or its line
// and forge the next, or send commands to the terminal of whoever reads the log.
std::string quote(std::string_view text);
