#!lua flags=allow-oom
-- Pushes shift the list's positions, so seeds move to a set, where they can be removed by name.
local most = take()
if call('EXISTS', 'seeding') == 0 then
  for place, message in ipairs(call('RPOP', 'start_urls', most) or {}) do call('ZADD', 'seeding', place, message) end
end
return call('ZRANGE', 'seeding', 0, -1)
