-- KEYS[1] is a queue of daemons, "TOKEN:EXPIRY" for each, in which the first has the
-- turn. The daemon ARGV[1] joins it or renews its place for ARGV[2] milliseconds, or
-- leaves it if that is 0. Returns how many are ahead of it, and how many others there are.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local token, life = ARGV[1], tonumber(ARGV[2])

local queue, ahead = {}, nil
for owner, expiry in string.gmatch(redis.call('GET', KEYS[1]) or '', '(%w+):(%d+)') do
  if owner == token then
    ahead = #queue
  elseif tonumber(expiry) > now then
    queue[#queue + 1] = owner .. ':' .. expiry
  end
end
local others = #queue
ahead = ahead or others
if life > 0 then table.insert(queue, ahead + 1, string.format('%s:%.0f', token, now + life)) end

redis.set_repl(redis.REPL_NONE) -- not worth a sync to disk
if #queue == 0 then
  redis.call('DEL', KEYS[1])
else
  redis.call('SET', KEYS[1], table.concat(queue, ' '), 'PX', math.max(life, 1000))
end
return {ahead, others}
