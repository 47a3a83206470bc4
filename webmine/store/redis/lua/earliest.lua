#!lua flags=no-writes
-- The earliest members of several partitions' `waiting` or `due` sets: hosts, or the entries of URLs.
local set, before, limit = take(), take(), tonumber(take())
local found = {}

local function keep_earliest()
  table.sort(found, function(a, b) return a.at < b.at end)
  for place = #found, limit + 1, -1 do found[place] = nil end
  if #found == limit and limit > 0 then before = found[limit].at end
end

while taken < #ARGV do
  local rows = call('ZRANGEBYSCORE', set .. ':' .. take(), '-inf', before, 'WITHSCORES', 'LIMIT', 0, limit)
  for row = 1, #rows, 2 do found[#found + 1] = {member = rows[row], at = tonumber(rows[row + 1])} end
  if #found >= 2 * limit then keep_earliest() end
end
keep_earliest()
for place, row in ipairs(found) do found[place] = set == 'due' and call('HGET', 'urls', row.member) or row.member end
return found
