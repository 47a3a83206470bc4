-- Every script starts with this. The keys, each after "WEBMINE_NAME:":
--
--   format          string  the version of all this
--   urls            hash    a URL's id -> its entry, as in encoding.py
--   counts          hash    a state's number -> URLs in it
--   queue:HOST      zset    ids of the host's pending URLs, by rank
--   waiting:N       zset    partition N's hosts that have a queue, by when they wake
--   due:N           zset    ids of partition N's URLs, by next visit
--   hosts           hash    host -> its record, empty until it is contacted
--   wakes           hash    host -> when it wakes
--   robots          hash    host -> its rules
--   hashes          hash    content hash -> the key that holds it
--   facts           hash    the crawl's own settings
--   journal         stream  outcomes, for the indexer
--   journal:sizes   stream  their sizes, under the same ids
--   backlog         string  the sum of those
--   fleet           string  workers and leases, as in `read_fleet`
--   commits:WORKER  string  the number of the worker's latest commit
--   start_urls      list    seeds that users push
--   seeding         zset    seeds taken from that list, until a worker has committed them

local HEAD = '<BdI4d'

local taken = 0
local function take()
  taken = taken + 1
  return ARGV[taken]
end

local prefix = take()

local function call(command, key, ...)
  return redis.call(command, prefix .. key, ...)
end

local function milliseconds()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- Another one after each restart.
local function server_id()
  return string.match(redis.call('INFO', 'server'), 'run_id:(%x+)')
end

-- The next part of a hash, and where to go on. A restart shuffles the hash, so the scan then begins again.
local function scan(key)
  local server, cursor, count, running = take(), take(), take(), server_id()
  local page = call('HSCAN', key, server == running and cursor or 0, 'COUNT', count)
  return page[2], {running, page[1]}
end

-- workers: name -> {expires, note}
-- leases:  partition + 1 -> {owner, epoch, heir, vacated}; a free one has no owner or epoch
-- server:  the id of the Redis process that last wrote this
local function read_fleet()
  local packed = call('GET', 'fleet')
  if packed then return cmsgpack.unpack(packed) end
  local fleet = {workers = {}, leases = {}}
  for place = 1, PARTITIONS do fleet.leases[place] = {vacated = 0} end
  return fleet
end

local function vacate(lease, now)
  lease.owner, lease.epoch, lease.vacated = nil, nil, now
end

-- Whether Redis has lost a commit that it confirmed, as it may when it restarts.
local function has_lost_commits(worker, confirmed)
  return tonumber(call('GET', 'commits:' .. worker) or 0) < tonumber(confirmed)
end

local COMMITS_REMEMBERED = 7 * 86400
