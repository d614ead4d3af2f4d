-- Returns the time, and the first ARGV[1] deadlines that have come, or else the next one.
local now = redis.call('TIME')
local millis = now[1] .. string.format('%03d', math.floor(now[2] / 1000))
local due = redis.call('ZRANGE', KEYS[1], '-inf', millis, 'BYSCORE', 'LIMIT', 0, ARGV[1])
local upcoming = #due == 0 and redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2] or '0'
return {now[1], now[2], upcoming, unpack(due)}
