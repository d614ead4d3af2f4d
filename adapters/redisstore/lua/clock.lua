-- Returns the time on the server that holds the shop, if its state and stream agree,
-- and whether daemons are queueing at the key ARGV[2].
local head = read_head()
local version = tonumber(string.match(head, '^%d+'))
local newer = version and version > tonumber(ARGV[1]) -- the caller reports it
local unfit = not newer and check_tail(head)
if unfit then return unfit end
local now = redis.call('TIME')
return {now[1], now[2], redis.pcall('EXISTS', ARGV[2]) == 1 and 'queued' or ''}
