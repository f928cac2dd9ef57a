-- Buckets, slots and pauses, as in pacing.MemoryState. A reply is how long to
-- wait, with the name of the reason before it if there is one.

local MAX_BACKLOG = 1e6 -- pacing.MaxBacklog

-- LINGER keeps the time of a host's latest request for a Crawl-delay that only
-- the next request knows of.
local LINGER = 600e6

-- tokenIn returns how long it is from at until there is one token, if there are
-- all of them at full.
local function tokenIn(full, at, every, burst)
	if every == 0 or full <= at then
		return 0
	end
	return full - at - (burst - 1) * every
end

-- space starts the jitter and the Crawl-delay that follow a request.
local function space(key, b, at, every, burst, jitter, delay)
	b[LAST] = max(b[LAST], at)
	if jitter > 0 then
		b[JITTER] = max(b[JITTER], at + max(0, tokenIn(max(b[REFILLED], b[DUE]), at, every, burst)) + jitter)
	end
	if delay > 0 then
		b[GAP] = max(b[GAP], at + delay + jitter)
	end
	keep(key, max(b[REFILLED], b[DUE], b[JITTER], b[GAP], at + LINGER))
end

local function admit(key, b, every, burst, jitter, delay)
	b[REFILLED] = max(b[REFILLED], now) + every
	space(key, b, now, every, burst, jitter, delay)
end

local function arrive(key, b, at, every, burst, jitter, delay)
	b[DUE] = max(b[DUE], at) + every
	b[ARRIVED] = max(b[ARRIVED], at)
	space(key, b, at, every, burst, jitter, delay)
end

local function pausedFor(host, group)
	return max(load(host)[PAUSE], group and load(group)[PAUSE] or 0) - now
end

function ops.take(key, id, host, group, delay, every, burst, jitter,
	global, globalEvery, globalBurst, globalJitter, lease, concurrent, globalSlots, globalConcurrent)
	local b = load(key)
	if b[HELD][id] then
		return 0
	end
	local paused = pausedFor(host, group)
	local delayed = max(b[GAP], b[LAST] + delay) - now
	local paced = max(tokenIn(max(b[REFILLED], b[DUE]), now, every, burst), b[JITTER] - now)
	local wait = max(paused, delayed, paced)
	if wait > 0 then
		return {wait == paused and 'paused' or wait == delayed and 'crawl-delay' or 'host-rate', wait}
	end
	if b[DONE][id] or concurrent > 0 and count(b[HELD]) >= concurrent then
		return {'host-busy', 0}
	end
	if global then
		local g = load(global)
		wait = max(tokenIn(g[REFILLED], now, globalEvery, globalBurst),
			tokenIn(g[DUE], now, globalEvery, globalBurst) - MAX_BACKLOG, g[JITTER] - now)
		if wait > 0 then
			return {'global-rate', wait}
		end
		if globalSlots then
			if slotsInUse(globalSlots) >= globalConcurrent then
				return {'global-busy', 0}
			end
			setSlot(globalSlots, id, now + lease, 1)
		end
		admit(global, g, globalEvery, globalBurst, globalJitter, 0)
	end
	admit(key, b, every, burst, jitter, delay)
	b[HELD][id] = now + lease
	keep(key, now + lease)
	return 0
end

function ops.depart(key, id, host, group, delay, every, burst, jitter, global, globalEvery, globalBurst, globalJitter)
	local b = load(key)
	if not b[HELD][id] then
		return {'host-busy', 0}
	end
	local paused = pausedFor(host, group)
	local paced = tokenIn(b[DUE], now, every, burst)
	local wait = max(paused, paced, delay > 0 and b[ARRIVED] + delay - now or 0)
	if wait > 0 then
		return {wait == paused and 'paused' or wait == paced and 'host-rate' or 'crawl-delay', wait}
	end
	if global then
		local g = load(global)
		wait = max(0, tokenIn(g[DUE], now, globalEvery, globalBurst))
		arrive(global, g, now + wait, globalEvery, globalBurst, globalJitter, 0)
	end
	arrive(key, b, now + wait, every, burst, jitter, delay)
	return wait
end

function ops.renew(key, id, lease, globalSlots)
	local held = load(key)[HELD]
	if not held[id] then
		return 0
	end
	if globalSlots then
		setSlot(globalSlots, id, now + lease, 0)
	end
	held[id] = now + lease
	keep(key, now + lease)
	return 1
end

function ops.release(key, id, lease, globalSlots)
	local b = load(key)
	if not b[HELD][id] then
		b[DONE][id] = now + lease -- its take may still be on the way
	elseif globalSlots then
		setSlot(globalSlots, id, 0, -1)
	end
	b[HELD][id] = nil
	keep(key, now + lease)
	return 0
end

function ops.pause(key, d)
	local b = load(key)
	b[PAUSE] = max(b[PAUSE], now + d)
	keep(key, b[PAUSE])
	return 0
end
