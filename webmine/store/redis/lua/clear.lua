#!lua flags=allow-oom
for partition = 0, PARTITIONS - 1 do
  for _, host in ipairs(call('ZRANGE', 'waiting:' .. partition, 0, -1)) do call('UNLINK', 'queue:' .. host) end
  call('UNLINK', 'waiting:' .. partition)
  call('UNLINK', 'due:' .. partition)
end
for _, key in ipairs({'urls', 'counts', 'hashes'}) do call('UNLINK', key) end
