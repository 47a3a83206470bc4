#!lua flags=no-writes
local limit, queues = take(), {}
while taken < #ARGV do
  local queue = call('ZRANGEBYSCORE', 'queue:' .. take(), '-inf', '+inf', 'LIMIT', 0, limit)
  for place, id in ipairs(queue) do queue[place] = call('HGET', 'urls', id) end
  table.insert(queues, queue)
end
return queues
