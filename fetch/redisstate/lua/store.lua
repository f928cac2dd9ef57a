-- The clock, and the values that the operations read and change.
-- Times are microseconds, which Lua's numbers hold exactly until 2255.

local FORMAT = 1
local DAY = 86400e6
local max, ceil = math.max, math.ceil
local call = redis.call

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

-- ttl returns the milliseconds for which a key must live to see ends.
local function ttl(ends)
	return ceil((ends - now) / 1000) + 1
end

-- outlive extends the life of a key to ends.
local function outlive(key, ends)
	if call('PTTL', key) < ttl(ends) then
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

local function prune(holds)
	for id, ends in pairs(holds) do
		if ends <= now then
			holds[id] = nil
		end
	end
end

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

local function load(key)
	local v = values[key]
	if v then
		return v
	end
	local packed = redis.pcall('GET', key)
	if packed then
		local ok
		ok, v = pcall(cmsgpack.unpack, packed)
		if not ok or type(v) ~= 'table' or #v ~= DONE then
			corrupt(key)
		end
		prune(v[HELD])
		prune(v[DONE])
	else
		v = {0, 0, 0, 0, 0, 0, 0, 0, {}, {}}
	end
	values[key] = v
	return v
end

-- keep marks a value as changed, and as needed until ends.
local function keep(key, ends)
	local v = values[key]
	v[ENDS] = max(v[ENDS], ends)
	changed[key] = v
end

local function flush()
	for key, v in pairs(changed) do
		if v[ENDS] > now then
			call('SET', key, cmsgpack.pack(v), 'PX', ttl(v[ENDS]))
		else
			call('DEL', key)
		end
		wrote = true
	end
	if wrote then -- so a batch that changes nothing does not wait for the disk
		call('SET', KEYS[1], string.format('%d %.0f %.0f', FORMAT, now, now - wall), 'PX', ttl(now + 400 * DAY))
	end
end

-- Each operation is called with its arguments, and returns one reply.
local ops = {}
