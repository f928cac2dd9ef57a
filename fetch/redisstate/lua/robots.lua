-- Copies of robots.txt. A host name has one hash, so that it can be forgotten at
-- once. Each of its origins has up to three fields: a lease, a record and its data.

local KEEP_COPIES, MAX_DOMAIN_BUDGET, LARGE_COPY, COPY_OVERHEAD = 2 * DAY, 16 * 2 ^ 20, 16 * 2 ^ 10, 512

-- field returns the holder, a lease's priority or a record's time, and the end,
-- unless that has passed.
local function field(key, name)
	local packed = redis.pcall('HGET', key, name)
	if not packed then
		return nil
	end
	local ok, holder, began, ends = pcall(cmsgpack.unpack, packed)
	if not ok or type(holder) ~= 'string' or type(ends) ~= 'number' then
		corrupt(key)
	end
	if ends > now then
		return holder, began, ends
	end
end

local function setField(key, name, holder, began, d)
	if d == 0 then
		call('HDEL', key, name)
		return yes
	end
	call('HSET', key, name, cmsgpack.pack(holder, began, now + d))
	if call('PTTL', key) * 1000 < d then
		call('PEXPIRE', key, ttl(now + d))
	end
	wrote = true
	return yes
end

-- A hash lives as long as its newest field. So that one origin does not keep the
-- lapsed copies of the others, a host with several is swept once a day.
local function sweep(key)
	if call('HLEN', key) <= 6 or field(key, 'swept') then
		return
	end
	for _, name in ipairs(call('HKEYS', key)) do
		local kind, origin = string.match(name, '^(%a+) (.*)')
		if kind and not field(key, kind == 'data' and 'record ' .. origin or name) then
			call('HDEL', key, name)
		end
	end
	setField(key, 'swept', '', 0, DAY)
end

local function stepped()
	return tonumber(call('GET', STEPPED)) or 0
end

-- This reply is {stamp, age, data}.
function ops.loadRobots(key, origin, known)
	local stamp, saved = field(key, 'record ' .. origin)
	if not stamp then
		return no
	end
	return {stamp, saved <= stepped() and KEEP_COPIES or max(now - saved, 0),
		stamp == known and '' or call('HGET', key, 'data ' .. origin) or corrupt(key)}
end

function ops.leaseRobots(key, origin, holder, d, _, domainSpace, allSpace, _, priority)
	local current, currentPriority = field(key, 'lease ' .. origin)
	if current and current ~= holder and currentPriority >= priority then
		return no
	end
	if not field(key, 'record ' .. origin) then
		for _, space in ipairs({domainSpace, allSpace}) do
			local over = read(space)[REFILLED] - now - KEEP_COPIES
			if over > 0 then
				return {0, NO_ROOM, HOST, over}
			end
		end
	end
	return setField(key, 'lease ' .. origin, holder, priority, d)
end

function ops.renewRobots(key, origin, holder, d, _, _, _, _, priority)
	local current, currentPriority = field(key, 'lease ' .. origin)
	return current == holder and setField(key, 'lease ' .. origin, holder, max(priority, currentPriority), d) or no
end

function ops.saveRobots(key, origin, holder, _, data, domainSpace, allSpace, budget)
	local stamp, _, ends = field(key, 'record ' .. origin)
	if field(key, 'lease ' .. origin) ~= holder then
		return stamp == holder and yes or no
	end
	local added = (#data + COPY_OVERHEAD) * KEEP_COPIES
	if stamp then
		added = added - (call('HSTRLEN', key, 'data ' .. origin) + COPY_OVERHEAD) * (ends - now)
	end
	local refilled = {}
	for space, bytes in pairs({[domainSpace] = min(math.floor(budget / 16), MAX_DOMAIN_BUDGET), [allSpace] = budget}) do
		refilled[space] = max(read(space)[REFILLED], now) + math.floor(added / bytes)
		if #data > LARGE_COPY and added > 0 and refilled[space] > now + KEEP_COPIES / 2 then
			return {0, NO_ROOM}
		end
	end
	for space, time in pairs(refilled) do
		edit(space, 0)[REFILLED] = time
	end

	call('HSET', key, 'data ' .. origin, data)
	setField(key, 'record ' .. origin, holder, max(now, stepped() + 1), KEEP_COPIES)
	sweep(key)
	return setField(key, 'lease ' .. origin, holder, now, 0)
end

function ops.forgetRobots(key)
	call('DEL', key)
	return no
end
