-- Returns the time on the server that holds the shop, if its state and stream agree.
local head = read_head()
local version = tonumber(string.match(head, '^%d+'))
if version and version > tonumber(ARGV[1]) then return redis.call('TIME') end -- the caller reports it
return check_tail(head) or redis.call('TIME')
