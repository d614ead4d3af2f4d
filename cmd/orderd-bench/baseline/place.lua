-- KEYS: order, hold, deadlines, stream, then one stock counter for each SKU.
-- ARGV: id, record, deadline (ms), two events, then one quantity for each SKU.
-- Returns the HTTP status.
if redis.call('EXISTS', KEYS[1]) == 1 then
  return 200
end
for i = 5, #KEYS do
  if tonumber(redis.call('GET', KEYS[i]) or 0) < tonumber(ARGV[i + 1]) then
    return 409
  end
end
for i = 5, #KEYS do
  redis.call('DECRBY', KEYS[i], ARGV[i + 1])
end
redis.call('SET', KEYS[1], ARGV[2])
redis.call('SET', KEYS[2], '', 'PXAT', ARGV[3])
redis.call('ZADD', KEYS[3], ARGV[3], ARGV[1])
redis.call('XADD', KEYS[4], '*', '_watermill_message_uuid', ARGV[1] .. '/1', 'payload', ARGV[4])
redis.call('XADD', KEYS[4], '*', '_watermill_message_uuid', ARGV[1] .. '/2', 'payload', ARGV[5])
return 201
