-- Runs a batch. ARGV[1] is a MessagePack array of calls, each an array of an
-- operation's name and its arguments. Every key among those is in KEYS too.

local replies = {}
for i, c in ipairs(cmsgpack.unpack(ARGV[1])) do
	local ok, reply = pcall(ops[c[1]], unpack(c, 2))
	if not ok then
		if not badKey then
			return redis.error_reply(type(reply) == 'table' and reply.err or reply) -- Redis's own, which the client may know how to cure
		end
		-- One bad key fails only the calls that need it.
		reply = redis.error_reply('FORMAT the key ' .. badKey .. ' is corrupt, or belongs to another program')
		badKey = nil
	end
	replies[i] = reply
end
flush()
return replies
