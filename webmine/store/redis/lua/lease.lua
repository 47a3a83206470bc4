#!lua flags=allow-oom
-- Renew a worker's leases, claim up to its share, and name its surplus.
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
local server = string.match(redis.call('INFO', 'server'), 'run_id:(%x+)')
if fleet.server ~= server and next(workers) then fleet.unsure_until = now + length end
fleet.server = server
local is_sure = now >= (fleet.unsure_until or 0)

for name, worker in pairs(workers) do
  if worker.expires <= now then workers[name] = nil end
end

-- Epochs follow the clock, so those that a restart took back are not given out again.
local function next_epoch()
  fleet.epoch = math.max((fleet.epoch or 0) + 1, now * 1000)
  return fleet.epoch
end

local is_behind = has_lost_commits(me, confirmed)
local mine, free = {}, {}
for place, lease in ipairs(leases) do
  local is_disowned = lease.owner == me and believed[place] ~= lease.epoch
  if lease.owner and (not workers[lease.owner] or is_disowned) then
    leases[place] = {vacated = now}
  elseif lease.owner == me and is_behind then
    leases[place] = {owner = me, epoch = next_epoch(), vacated = now}
  end
  if leases[place].owner == me then
    table.insert(mine, place)
  elseif not leases[place].owner then
    table.insert(free, place)
  end
end

if not is_sure and #free > 0 and note == '' then note = 'Redis restarted, so free partitions wait for one lease.' end
workers[me] = {expires = now + length, note = note}
local count, ahead = 0, 0
for name in pairs(workers) do
  count = count + 1
  if name < me then ahead = ahead + 1 end
end
local share = math.floor(PARTITIONS / count) + (ahead < PARTITIONS % count and 1 or 0)

-- Evenly spaced from the busiest to the idlest, so that equal shares are equal work.
local function spread(places, wanted)
  if wanted <= 0 then return {} end
  if wanted >= #places then return places end
  local hosts, chosen = {}, {}
  for _, place in ipairs(places) do hosts[place] = call('ZCARD', 'waiting:' .. (place - 1)) end
  table.sort(places, function(a, b) return hosts[a] > hosts[b] or hosts[a] == hosts[b] and a < b end)
  for step = 1, wanted do chosen[step] = places[math.floor((step - 0.5) * #places / wanted) + 1] end
  return chosen
end

for _, place in ipairs(is_sure and spread(free, share - #mine) or {}) do
  local vacated = math.max(leases[place].vacated, fleet.unsure_until or 0)
  leases[place] = {owner = me, epoch = next_epoch(), vacated = vacated}
  table.insert(mine, place)
end

-- The surplus stays the same from call to call, as the worker is letting those hosts fall idle.
local wanted, kept = #mine - share, {}
for _, place in ipairs(mine) do
  if leases[place].is_surplus and wanted > 0 then
    wanted = wanted - 1
  else
    leases[place].is_surplus = nil
    table.insert(kept, place)
  end
end
for _, place in ipairs(spread(kept, wanted)) do leases[place].is_surplus = true end

call('SET', 'fleet', cmsgpack.pack(fleet))
call('SET', 'format', FORMAT, 'NX')
call('EXPIRE', 'commits:' .. me, COMMITS_REMEMBERED)
local rows = {}
for row, place in ipairs(mine) do
  local lease = leases[place]
  rows[row] = {place - 1, lease.epoch, now - lease.vacated, lease.is_surplus and 1 or 0}
end
return {is_behind and 1 or 0, rows}
