-- A script for wrk. It holds the load back until the server has accepted every connection, and
-- keeps them open afterwards so that memory can be measured. A line on standard input means go on.
local calls, text = 0, nil

function init()
  text = wrk.format()
end

function request()
  calls = calls + 1
  if calls == 2 then io.read() end  -- the first call is wrk checking this script
  return text
end

function done(summary, latency)
  local errors = 0
  for _, count in pairs(summary.errors) do errors = errors + count end
  print(string.format("result %d %d %d", summary.requests, latency:percentile(99), errors))
  io.flush()
  io.read()
end
