#!lua flags=allow-oom
while taken < #ARGV do
  local id, importance = take(), tonumber(take())
  local value = call('HGET', 'urls', id)
  if value then
    local state, priority, depth, old, rest = struct.unpack(HEAD, value)
    if importance ~= old then
      call('HSET', 'urls', id, struct.pack(HEAD, state, priority, depth, importance) .. string.sub(value, rest))
    end
  end
end
