#!lua flags=allow-oom
-- Replace a fact if it is still what the caller read. The indexer does, before it can drain a full Redis.
local name, new, old = take(), take(), take() or false
if call('HGET', 'facts', name) ~= old then return 0 end
call('HSET', 'facts', name, new)
call('SET', 'format', FORMAT, 'NX')
return 1
