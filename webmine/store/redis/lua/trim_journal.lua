#!lua flags=allow-oom
local through, bytes = take(), 0
local rows = call('XRANGE', 'journal:sizes', '-', through)
if #rows == 0 then return end
for _, row in ipairs(rows) do bytes = bytes + row[2][2] end
local first_kept = string.gsub(through, '%-0$', '-1')
call('XTRIM', 'journal', 'MINID', first_kept)
call('XTRIM', 'journal:sizes', 'MINID', first_kept)
call('DECRBY', 'backlog', bytes)
