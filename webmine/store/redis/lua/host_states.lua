#!lua flags=no-writes
local rows = {}
while taken < #ARGV do
  local host = take()
  table.insert(rows, {call('HGET', 'hosts', host), call('HGET', 'robots', host)})
end
return rows
