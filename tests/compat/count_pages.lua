-- For wrk: checks every reply, and prints the totals as JSON.
local threads = {}
pages = 0

function setup(thread) table.insert(threads, thread) end

function response(status, headers, body)
  if status == 200 and body == "<H2>It worked!</H2>\n" then pages = pages + 1 end
end

function done(summary)
  local errors = summary.errors
  print(string.format('{"replies": %d, "pages": %d, "read_errors": %d, "other_errors": %d}',
                      summary.requests, threads[1]:get("pages"), errors.read,
                      errors.connect + errors.write + errors.status + errors.timeout))
end
