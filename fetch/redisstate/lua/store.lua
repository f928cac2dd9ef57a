-- The clock, and the values that the operations read and change.
-- Times are microseconds, which Lua's numbers hold exactly until 2255.

local FORMAT = 1
local DAY = 86400e6
local call, max = redis.call, math.max

-- The state's clock is Redis's, plus a lead that keeps it from going back, as
-- it would when a replica with a slower clock takes over.
local clock = call('GET', KEYS[1]) or FORMAT .. ' 0 0'
local format = tonumber(string.match(clock, '^%d+'))
if format and format > FORMAT then
	return redis.error_reply('FORMAT the keys are from a newer version of botiquette (format ' .. format ..
		'; this one reads ' .. FORMAT .. '); upgrade, or use another prefix')
end
local latest, lead = string.match(clock, '^' .. FORMAT .. ' (%d+) (%d+)$')
if not latest then
	return redis.error_reply('FORMAT the key ' .. KEYS[1] .. ' is corrupt, or belongs to another program')
end
latest, lead = tonumber(latest), tonumber(lead)
local time = call('TIME')
local wall = time[1] * 1e6 + time[2]
local now = wall >= latest and wall or max(wall + lead, latest)
local wrote = now - wall ~= lead

-- digits is far quicker than leaving it to Redis to write a number.
local function digits(n)
	return string.format('%d', n)
end

-- ttl returns the milliseconds for which a key must live to see ends.
local function ttl(ends)
	return digits((ends - now) / 1000 + 2)
end

-- outlive extends the life of a key to ends.
local function outlive(key, ends)
	if call('PTTL', key) * 1000 < ends - now then
		call('PEXPIRE', key, ttl(ends))
	end
	wrote = true
end

-- A value is read once for the whole batch, and written once at its end. It is
-- an array of these times, and then of two sets of holds.
local ENDS = 1     -- when the value can go
local REFILLED = 2 -- when the tokens spent at admission are all back
local DUE = 3      -- the same for arrivals, which are booked ahead
local LAST = 4     -- the latest admission or arrival
local ARRIVED = 5  -- the latest arrival
local JITTER = 6   -- the end of the jitter
local GAP = 7      -- the end of the Crawl-delay
local PAUSE = 8    -- the end of the pause
local HELD = 9     -- when each holder's slot, floor or grant ends
local DONE = 10    -- until when a late or repeated call by each id is ignored

local values, changed = {}, {}

local function count(holds)
	local n = 0
	for _ in pairs(holds) do
		n = n + 1
	end
	return n
end

local badKey

local function corrupt(key)
	badKey = key
	error('corrupt')
end

local function prune(holds)
	for id, ends in pairs(holds) do
		if ends <= now then
			holds[id] = nil
		end
	end
end

-- decode fails unless every part of the value has its type.
local function decode(packed)
	local v = cmsgpack.unpack(packed)
	max(unpack(v, ENDS, PAUSE))
	prune(v[HELD])
	prune(v[DONE])
	return v
end

local function load(key)
	local ok, v = true, values[key]
	if v then
		return v
	end
	local packed = redis.pcall('GET', key)
	if packed then
		ok, v = pcall(decode, packed)
	else
		v = {0, 0, 0, 0, 0, 0, 0, 0, {}, {}}
	end
	values[key] = ok and v or corrupt(key)
	return v
end

-- keep marks a value as changed, and as needed until ends.
local function keep(key, ends)
	local v = values[key]
	v[ENDS] = max(v[ENDS], ends)
	changed[key] = v
end

-- The global slots may be thousands, so they are a sorted set and not a value.
-- It too is read once and written once.
local slots = {changes = {}, more = 0}

local function slotsInUse(key)
	slots.before = slots.before or call('ZCOUNT', key, digits(now + 1), '+inf')
	return slots.before + slots.more
end

-- setSlot makes id's slot last until ends, and adds more to those in use.
local function setSlot(key, id, ends, more)
	slots.key, slots.changes[id], slots.more = key, ends, slots.more + more
end

local function flushSlots()
	local members, last = {}, now
	for id, ends in pairs(slots.changes) do
		local n = #members
		members[n + 1], members[n + 2], last = digits(ends), id, max(last, ends)
	end
	call('ZADD', slots.key, unpack(members))
	call('ZREMRANGEBYSCORE', slots.key, '-inf', digits(now))
	if last > now then
		outlive(slots.key, last)
	end
end

local function flush()
	if not wrote and not next(changed) then
		return -- so a batch that changes nothing does not wait for the disk
	end
	-- First, since a full Redis stops a script only at its first write.
	call('SET', KEYS[1], string.format('%d %d %d', FORMAT, now, now - wall), 'PX', ttl(now + 400 * DAY))
	for key, v in pairs(changed) do
		if v[ENDS] > now then
			call('SET', key, cmsgpack.pack(v), 'PX', ttl(v[ENDS]))
		else
			call('DEL', key)
		end
	end
	if slots.key then
		flushSlots()
	end
end

-- Each operation is called with its arguments, and returns one reply.
local ops = {}
