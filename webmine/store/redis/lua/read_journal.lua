#!lua flags=no-writes
local after, most_bytes = '(' .. take(), tonumber(take())
local count, bytes = 0, 0
for _, row in ipairs(call('XRANGE', 'journal:sizes', after, '+', 'COUNT', 1000)) do
  count, bytes = count + 1, bytes + row[2][2]
  if bytes >= most_bytes then break end
end
return count > 0 and call('XRANGE', 'journal', after, '+', 'COUNT', count) or {}
