#!lua flags=no-writes
local fleet, now, held, rows = read_fleet(), milliseconds(), {}, {}
for _, lease in ipairs(fleet.leases) do
  if lease.owner then held[lease.owner] = (held[lease.owner] or 0) + 1 end
end
for name, worker in pairs(fleet.workers) do
  if worker.expires > now then table.insert(rows, {name, held[name] or 0, worker.note}) end
end
return rows
