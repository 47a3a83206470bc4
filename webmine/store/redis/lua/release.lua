#!lua flags=allow-oom
-- The next owner waits a full gap even after this tidy handover, as its clock may differ from ours.
local me, _, is_leaving = take(), take(), take() == '1'
local named = {}
while taken < #ARGV do named[take() + 1] = true end

local fleet, now = read_fleet(), milliseconds()
for place, lease in ipairs(fleet.leases) do
  if lease.owner == me and (is_leaving or named[place]) then vacate(lease, now) end
end
if is_leaving then fleet.workers[me] = nil end
call('SET', 'fleet', cmsgpack.pack(fleet))
