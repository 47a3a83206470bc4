#!lua flags=no-writes
local page, values = call('HSCAN', 'urls', take(), 'COUNT', take()), {}
for place = 2, #page[2], 2 do table.insert(values, page[2][place]) end
return {page[1], values}
