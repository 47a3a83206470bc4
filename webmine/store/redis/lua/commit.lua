#!lua
-- Redis cannot roll back. So this only reads and plans until its last line, which nothing can refuse:
-- memory and disk were checked before it began, and types and permissions as each write was planned.
local NEW, FILTERED = 0, 1
local TYPES = {HSET = 'hash', HSETNX = 'hash', HDEL = 'hash', ZADD = 'zset', ZREM = 'zset', XADD = 'stream', SET = 'string'}
local plan, checked = {}, {}

local function write(command, key, ...)
  key = prefix .. key
  if not checked[command .. key] then
    local found = redis.call('TYPE', key).ok
    if found ~= 'none' and found ~= TYPES[command] then error({err = 'ERR ' .. key .. ' holds something else'}) end
    if not redis.acl_check_cmd(command, key, ...) then error({err = 'NOPERM no ' .. command .. ' on ' .. key}) end
    checked[command .. key] = true
  end
  plan[#plan + 1] = {command, key, ...}
end

local function score(text)
  if tonumber(text) == nil or tonumber(text) ~= tonumber(text) then error({err = 'ERR a time is not a number'}) end
  return text
end

local me, confirmed, number = take(), take(), take()
if tonumber(call('GET', 'commits:' .. me) or 0) >= tonumber(number) then return end
if has_lost_commits(me, confirmed) then return 'lost' end
local fleet, now = read_fleet(), milliseconds()
for _ = 1, take() do
  local lease = fleet.leases[take() + 1]
  if lease.epoch ~= tonumber(take()) or fleet.workers[lease.owner].expires <= now then return 'stale' end
end

-- As they will be once the plan so far is carried out.
local urls, is_queued, counts, hosts = {}, {}, {}, {}

local function host_named(host, partition)
  hosts[host] = hosts[host] or {partition = partition, queued = call('ZCARD', 'queue:' .. host)}
  return hosts[host]
end

local function count(state, change)
  counts[state] = (counts[state] or tonumber(call('HGET', 'counts', state) or 0)) + change
end

local function store(id, value)
  urls[id] = value
  write('HSET', 'urls', id, value)
end

local function put(id, host, partition, rank, due, value, old)
  store(id, value)
  if old then count(string.byte(old), -1) end
  count(string.byte(value), 1)
  for key, at in pairs({['queue:' .. host] = rank, ['due:' .. partition] = due}) do
    if at ~= '' then write('ZADD', key, score(at), id) elseif old then write('ZREM', key, id) end
  end
  local known = host_named(host, partition)
  if is_queued[id] == nil then is_queued[id] = old and call('ZSCORE', 'queue:' .. host, id) ~= false or false end
  known.queued = known.queued + (rank ~= '' and 1 or 0) - (is_queued[id] and 1 or 0)
  is_queued[id] = rank ~= ''
end

local function with(value, depth, importance)
  local state, priority, _, _, rest = struct.unpack(HEAD, value)
  return struct.pack(HEAD, state, priority, depth, importance) .. string.sub(value, rest)
end

for _, is_offer in ipairs({false, true}) do
  for _ = 1, take() do
    local id, host, partition, rank, due, value = take(), take(), take(), take(), take(), take()
    local old = urls[id] or call('HGET', 'urls', id)
    if old then
      local state, old_priority, old_depth, importance = struct.unpack(HEAD, old)
      local _, priority, depth = struct.unpack(HEAD, value)
      if is_offer then depth = math.min(depth, old_depth) end
      if not is_offer or rank ~= '' and (state == FILTERED or state == NEW and old_priority < priority) then
        put(id, host, partition, rank, due, with(value, depth, importance), old)
      elseif depth < old_depth then
        store(id, with(old, depth, importance))
      end
    else
      put(id, host, partition, rank, due, value)
    end
  end
end
for state, total in pairs(counts) do write('HSET', 'counts', state, total) end

for _ = 1, take() do
  local hash, key = take(), take()
  if call('HGET', 'hashes', hash) == key then write('HDEL', 'hashes', hash) end
end
for _ = 1, take() do write('HSETNX', 'hashes', take(), take()) end

for _ = 1, take() do
  local host, partition, wakes, record = take(), take(), take(), take()
  host_named(host, partition).wakes = score(wakes)
  write('HSET', 'hosts', host, record)
  write('HSET', 'wakes', host, wakes)
end
for _ = 1, take() do write('HSET', 'robots', take(), take()) end

for host, known in pairs(hosts) do
  if not known.wakes then write('HSETNX', 'hosts', host, '') end
  if known.queued > 0 then
    write('ZADD', 'waiting:' .. known.partition, known.wakes or call('HGET', 'wakes', host) or 0, host)
  else
    write('ZREM', 'waiting:' .. known.partition, host)
  end
end

local journal = take()
if journal ~= '' then
  -- Ids follow the clock, so those that a restart took back are not given out again.
  fleet.journal_id = math.max((fleet.journal_id or 0) + 1, now * 1000)
  local id = string.format('%.0f-0', fleet.journal_id)
  write('XADD', 'journal', id, 'entry', journal)
  write('XADD', 'journal:sizes', id, 'size', #journal)
  write('SET', 'backlog', (call('GET', 'backlog') or 0) + #journal)
  write('SET', 'fleet', cmsgpack.pack(fleet))
end
write('SET', 'commits:' .. me, number, 'EX', COMMITS_REMEMBERED)
write('SET', 'format', FORMAT, 'NX')

for _, command in ipairs(plan) do redis.call(unpack(command)) end
