-- Revisit floors, grants and exclusions.

local MAX_GRANTS = 64 -- for one key; further failures grant nothing more
local RESENDS = 60e6  -- how long after a call its copy may come

function ops.reserve(key, id, d)
	local v = load(key)
	local holder, ends = next(v[HELD])
	if holder and holder ~= id then
		return ends - now
	end
	v[HELD][id], v[ENDS] = d > 0 and now + d or nil, 0
	keep(key, now + d)
	return 0
end

function ops.grant(key, id, d)
	local v = load(key)
	if d > 0 and not v[HELD][id] and not v[DONE][id] and count(v[HELD]) < MAX_GRANTS then
		v[HELD][id] = now + d
		keep(key, now + d)
	end
	return 0
end

function ops.redeem(key, id)
	local v = load(key)
	if v[DONE][id] then
		return 1
	end
	local first
	for grant, ends in pairs(v[HELD]) do
		if not first or ends < v[HELD][first] then
			first = grant
		end
	end
	if not first then
		return 0
	end
	v[HELD][first], v[DONE][first], v[DONE][id] = nil, now + RESENDS, now + RESENDS
	keep(key, now + RESENDS)
	return 1
end

function ops.exclude(key, domain)
	return call('SADD', key, domain)
end

function ops.include(key, domain)
	return call('SREM', key, domain)
end

function ops.excluded(key, host)
	while host do
		if call('SISMEMBER', key, host) == 1 then
			return 1
		end
		host = string.match(host, '%.(.*)')
	end
	return 0
end

function ops.exclusions(key)
	return call('SMEMBERS', key)
end
