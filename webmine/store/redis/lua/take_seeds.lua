#!lua flags=allow-oom
if has_lost_commits(take(), take()) then return end
while taken < #ARGV do call('ZREM', 'seeding', take()) end
