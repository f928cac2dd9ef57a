-- Pauses and exclusions.

function ops.pause(key, d)
	if d > 0 and now + d > read(key)[PAUSE] then
		edit(key, 0)[PAUSE] = now + d
	end
	return {0, 0, HOST, 0, max(read(key)[PAUSE] - now, 0)}
end

function ops.backOff(key, first)
	local r = read(key)
	if r[THROTTLES] == 0 or r[PAUSE] <= now then
		r[THROTTLES] = r[THROTTLES] + 1
	end
	local d = min(first * 2 ^ min(r[THROTTLES] - 1, 10), HOUR)
	edit(key, now + d + HOUR)
	return ops.pause(key, d)
end

function ops.remind(key, d, age)
	local r = read(key)
	local known = r[PAUSE] > now and r[PAUSE] + SECOND >= now + d
	return ops.pause(key, (known or r[LIFTED] >= now - age - SECOND) and 0 or d)
end

function ops.unpause(key)
	local r = edit(key, now + HOUR)
	r[PAUSE], r[LIFTED], r[FAILURES], r[THROTTLES], r[REST], r[GAP] = 0, now, 0, 0, 0, 0
	return no
end

function ops.exclude(domain)
	call('SADD', EXCLUSIONS, domain)
	return no
end

function ops.include(domain)
	call('SREM', EXCLUSIONS, domain)
	return no
end

function ops.excluded(host)
	return excluded(host) and yes or no
end

function ops.exclusions()
	return call('SMEMBERS', EXCLUSIONS)
end
