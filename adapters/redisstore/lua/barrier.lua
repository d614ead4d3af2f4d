-- Writes without changing anything, and returns the hash of entry ARGV[1].
local head = read_head()
if head ~= '' then redis.call('HSET', state, '!head', head) end
return hash_at(ARGV[1])
