#!lua flags=no-writes
local page, rows = call('HSCAN', 'hosts', take(), 'COUNT', take()), {}
for place = 1, #page[2], 2 do
  local host, record = page[2][place], page[2][place + 1]
  local pending = call('ZCARD', 'queue:' .. host)
  if pending > 0 or record ~= '' then table.insert(rows, {host, record, pending}) end
end
return {page[1], rows}
