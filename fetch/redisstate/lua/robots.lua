-- A host name has one hash, so that it can be forgotten at once. Each of its
-- origins has up to three fields: a lease, a record and the record's data.

-- claim returns the holder and the start of a lease or a record that has not ended.
local function claim(key, field)
	local packed = redis.pcall('HGET', key, field)
	if not packed then
		return nil
	end
	local ok, holder, began, ends = pcall(cmsgpack.unpack, packed)
	if not ok or type(holder) ~= 'string' or type(ends) ~= 'number' then
		corrupt(key)
	end
	return ends > now and holder or nil, began
end

local function setClaim(key, field, holder, d)
	if d > 0 then
		call('HSET', key, field, cmsgpack.pack(holder, now, now + d))
		outlive(key, now + d)
	else
		call('HDEL', key, field)
	end
end

function ops.loadRobots(key, origin, known)
	local stamp, saved = claim(key, 'record ' .. origin)
	if not stamp then
		return 0
	end
	return {stamp, now - saved, stamp == known and '' or call('HGET', key, 'data ' .. origin) or corrupt(key)}
end

function ops.leaseRobots(key, origin, holder, d)
	if (claim(key, 'lease ' .. origin) or holder) ~= holder then
		return 0
	end
	setClaim(key, 'lease ' .. origin, holder, d)
	return 1
end

function ops.renewRobots(key, origin, holder, d)
	if claim(key, 'lease ' .. origin) ~= holder then
		return 0
	end
	setClaim(key, 'lease ' .. origin, holder, d)
	return 1
end

function ops.saveRobots(key, origin, holder, d, data)
	if claim(key, 'lease ' .. origin) ~= holder then
		return 0
	end
	if d > 0 then
		call('HSET', key, 'data ' .. origin, data)
	end
	setClaim(key, 'record ' .. origin, holder, d)
	setClaim(key, 'lease ' .. origin, holder, 0)
	return 1
end

function ops.forgetRobots(key)
	return call('DEL', key)
end
