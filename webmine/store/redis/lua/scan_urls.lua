#!lua flags=no-writes
local fields, onward = scan('urls')
local values = {}
for place = 2, #fields, 2 do table.insert(values, fields[place]) end
return {onward, values}
