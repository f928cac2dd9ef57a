-- The clock and the records. This script is a copy of the rules in the Go package
-- internal/state, where they are explained; the functions have the same names.
-- Times are microseconds, which Lua's numbers hold exactly until 2255.

local FORMAT = 1
local SECOND, HOUR, DAY = 1e6, 3600e6, 86400e6
local CLOCK, EXCLUSIONS, STEPPED = KEYS[1], KEYS[2], KEYS[3]
local CLOCK_LAG = SECOND / 4 -- of the stored clock, which saves a write in most runs
local call, max, min = redis.call, math.max, math.min

-- The state's clock is Redis's, plus a lead that keeps it from going back, as
-- it would when a replica with a slower clock takes over.
local clock = call('GET', CLOCK) or FORMAT .. ' 0 0'
local latest, lead = string.match(clock, '^' .. FORMAT .. ' (%d+) (%d+)$')
if not latest then
	local format = tonumber(string.match(clock, '^%d+'))
	if format and format > FORMAT then
		return redis.error_reply('FORMAT the keys are from a newer version of botiquette (format ' .. format ..
			'; this one reads ' .. FORMAT .. '); upgrade, or use another prefix')
	end
	return redis.error_reply('FORMAT the key ' .. CLOCK .. ' is corrupt, or belongs to another program')
end
latest, lead = tonumber(latest), tonumber(lead)
local time = call('TIME')
local wall = time[1] * SECOND + time[2]
local now = wall >= latest and wall or max(wall + lead, latest)
local wrote = false

-- digits is far quicker than leaving it to Redis to write a number.
local function digits(n)
	return string.format('%d', n)
end

-- ttl returns the milliseconds for which a key must live to see ends.
local function ttl(ends)
	return digits((ends - now) / 1000 + 2)
end

if math.abs(now - wall - lead) > SECOND then
	call('SET', STEPPED, digits(now), 'PX', ttl(now + 2 * DAY))
end

-- A record is read once for the whole batch, and written once at its end. It is
-- a MessagePack array. Those that end after the tenth field are read too.
local ENDS, REFILLED, DUE, LAST, ARRIVED, REST, GAP = 1, 2, 3, 4, 5, 6, 7
local PAUSE = 8   -- when the host's pause ends
local HOLDS = 9   -- when each holder's slot or grant ends; the tenth field is unused
local FAILURES, HOLDER = 11, 12
local QUEUE = 13  -- of {limiter, ends, priority}
local LIFTED = 14 -- when a pause was last lifted
local THROTTLES = 15

local records, changed, badKey = {}, {}, nil

local function corrupt(key)
	badKey = key
	error('corrupt')
end

-- decode drops what has lapsed, and fails unless every field has its type.
local function decode(packed)
	local r = cmsgpack.unpack(packed)
	if not r[THROTTLES] then
		r[FAILURES], r[HOLDER], r[QUEUE], r[LIFTED], r[THROTTLES] = 0, '', {}, 0, 0
	end
	max(unpack(r, ENDS, PAUSE))
	for id, ends in pairs(r[HOLDS]) do
		if ends <= now then
			r[HOLDS][id] = nil
		end
	end
	for i = #r[QUEUE], 1, -1 do
		if r[QUEUE][i][2] <= now then
			table.remove(r[QUEUE], i)
		end
	end
	return r
end

local function read(key)
	local ok, r = true, records[key]
	if r then
		return r
	end
	local packed = redis.pcall('GET', key)
	if packed then
		ok, r = pcall(decode, packed)
	else
		r = {0, 0, 0, 0, 0, 0, 0, 0, {}, {}, 0, '', {}, 0, 0}
	end
	records[key] = ok and r or corrupt(key)
	return r
end

-- edit returns a record that is saved after the batch, and kept until ends at least.
local function edit(key, ends)
	local r = read(key)
	r[ENDS], changed[key] = max(r[ENDS], ends), r
	return r
end

local function flush()
	-- A batch that changes nothing writes nothing, and so does not wait for the disk.
	if now - wall ~= lead or now - latest > CLOCK_LAG and (wrote or next(changed)) then
		call('SET', CLOCK, string.format('%d %d %d', FORMAT, now, now - wall), 'PX', ttl(now + 400 * DAY))
	end
	for key, r in pairs(changed) do
		r[ENDS] = max(unpack(r, ENDS, PAUSE))
		if r[ENDS] > now then
			call('SET', key, cmsgpack.pack(r), 'PX', ttl(r[ENDS]))
		else
			call('DEL', key)
		end
	end
end

-- Each operation returns {ok, reason, level, wait, paused, ready, delayed, revisit},
-- or as many of these as are not zero.
local ops = {}
local yes, no = {1}, {}
local PAUSED, CRAWL_DELAY, NO_TOKEN, NO_SLOT, NO_ROOM, IS_EXCLUDED, NO_GRANT, TOO_SOON = 1, 2, 3, 4, 5, 6, 7, 8
