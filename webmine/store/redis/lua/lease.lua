#!lua flags=allow-oom
-- Renew a worker's leases, and bring up to date the plan of who is to have what: each partition's heir.
-- A worker claims the free partitions that it is heir to. Those that it holds for another are its surplus.
local TOLERANCE = 0.1  -- of a worker's hosts; a handover idles a host for a second or two

local me, confirmed, length, note = take(), take(), tonumber(take()), take()
local believed = {}
while taken < #ARGV do
  local place = take() + 1
  believed[place] = tonumber(take())
end
local fleet, now = read_fleet(), milliseconds()
local workers, leases = fleet.workers, fleet.leases

-- A restart may have lost claims, whose holders fetch on until they hear of it or their time is up.
-- So whatever is free, or falls free meanwhile, waits out one lease.
local server = server_id()
if fleet.server ~= server and next(workers) then fleet.unsure_until = now + length end
fleet.server = server
local is_sure = now >= (fleet.unsure_until or 0)

for name, worker in pairs(workers) do
  if worker.expires <= now then workers[name] = nil end
end
for _, lease in ipairs(leases) do
  if lease.owner and not workers[lease.owner] then vacate(lease, now) end
end
workers[me] = {expires = now + length, note = note}

-- Equal numbers of partitions, moving as few as may be.
local names, room, unplaced = {}, {}, {}
for name in pairs(workers) do table.insert(names, name) end
table.sort(names)
for rank, name in ipairs(names) do room[name] = math.ceil((PARTITIONS - rank + 1) / #names) end
for _, lease in ipairs(leases) do
  local heir = workers[lease.heir or ''] and lease.heir or lease.owner
  if heir and room[heir] > 0 then
    lease.heir, room[heir] = heir, room[heir] - 1
  else
    table.insert(unplaced, lease)
  end
end
for _, name in ipairs(names) do
  for _ = 1, room[name] do table.remove(unplaced).heir = name end
end

-- Then equal numbers of hosts with work: this worker trades partitions with the idlest, while that helps.
local hosts, load = {}, {}
for _, name in ipairs(names) do load[name] = 0 end
for place, lease in ipairs(leases) do
  hosts[lease] = call('ZCARD', 'waiting:' .. (place - 1))
  load[lease.heir] = load[lease.heir] + hosts[lease]
end
local function trade()
  local idlest = me
  for _, name in ipairs(names) do
    if load[name] < load[idlest] then idlest = name end
  end
  local gap = load[me] - load[idlest]
  if gap <= TOLERANCE * load[me] then return false end
  local given, taken_back, gap_left = nil, nil, gap
  for _, ours in ipairs(leases) do
    for _, theirs in ipairs(ours.heir == me and leases or {}) do
      local left = math.abs(gap - 2 * (hosts[ours] - hosts[theirs]))
      if theirs.heir == idlest and left < gap_left then given, taken_back, gap_left = ours, theirs, left end
    end
  end
  if not given then return false end
  local moved = hosts[given] - hosts[taken_back]
  given.heir, taken_back.heir, load[me], load[idlest] = idlest, me, load[me] - moved, load[idlest] + moved
  return true
end
while trade() do end

local is_behind, rows = has_lost_commits(me, confirmed), {}
for place, lease in ipairs(leases) do
  if lease.owner == me and believed[place] ~= lease.epoch then vacate(lease, now) end
  local is_offered = not lease.owner and lease.heir == me
  if is_offered and not is_sure then
    workers[me].note = 'Redis restarted, so free partitions wait for one lease.'
  elseif is_offered or lease.owner == me and is_behind then
    -- Epochs follow the clock, so those that a restart took back are not given out again.
    fleet.epoch = math.max((fleet.epoch or 0) + 1, now * 1000)
    lease.vacated = is_offered and math.max(lease.vacated, fleet.unsure_until or 0) or now
    lease.owner, lease.epoch = me, fleet.epoch
  end
  if lease.owner == me then
    table.insert(rows, {place - 1, lease.epoch, now - lease.vacated, lease.heir == me and 0 or 1})
  end
end

call('SET', 'fleet', cmsgpack.pack(fleet))
call('SET', 'format', FORMAT, 'NX')
call('EXPIRE', 'commits:' .. me, COMMITS_REMEMBERED)
return {is_behind and 1 or 0, rows}
