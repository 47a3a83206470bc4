#!lua flags=no-writes
local fields, onward = scan('hosts')
local rows = {}
for place = 1, #fields, 2 do
  local host, record = fields[place], fields[place + 1]
  local pending = call('ZCARD', 'queue:' .. host)
  if pending > 0 or record ~= '' then table.insert(rows, {host, record, pending}) end
end
return {onward, rows}
