#!lua flags=no-writes
local me, confirmed, before, reads_seeds = take(), take(), take(), take() == '1'
if call('HEXISTS', 'facts', 'seeded') == 0 or has_lost_commits(me, confirmed) then return 0 end
if reads_seeds and call('EXISTS', 'start_urls') + call('EXISTS', 'seeding') > 0 then return 0 end
for partition = 0, PARTITIONS - 1 do
  if call('ZCOUNT', 'waiting:' .. partition, '-inf', before) > 0 then return 0 end
end
return 1
