package signing

import (
	"crypto/ed25519"
	"maps"
	"runtime"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests reach inside: filling the logs with real signatures would take minutes.

func fresh(nonce string, lifetime time.Duration) *signature {
	return &signature{nonce: nonce, created: time.Now(), expires: time.Now().Add(lifetime)}
}

func TestFloodOfNoncesAdmitsNoReplayAndLocksNobodyOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log nonceLog
		captured := fresh("captured", time.Minute)
		require.NoError(t, log.record("bot", captured))
		for i := range maxNonces - 1 {
			require.NoError(t, log.record("flood", fresh(strconv.Itoa(i), 24*time.Hour)))
		}
		assert.ErrorIs(t, log.record("bot", captured), ErrReplayed)

		synctest.Sleep(time.Second)
		require.NoError(t, log.record("flood", fresh("one more", 24*time.Hour)))
		assert.ErrorIs(t, log.record("bot", captured), ErrUncheckable)
		assert.NoError(t, log.record("bot", fresh("new", time.Minute)))
		assert.Len(t, log.seen, maxNonces)

		synctest.Sleep(25 * time.Hour)
		assert.ErrorIs(t, log.record("bot", captured), ErrExpired)
		assert.NoError(t, log.record("bot", fresh("newer", time.Minute)))
		assert.Len(t, log.seen, 1)
	})
}

func TestNoncesBelongToTheirAgent(t *testing.T) {
	var log nonceLog
	require.NoError(t, log.record("other", fresh("nonce", time.Hour)))
	assert.NoError(t, log.record("bot", fresh("nonce", time.Hour)))
}

func TestKeyCacheIsBounded(t *testing.T) {
	var cache keyCache
	for i := range maxCachedSets + 1 {
		cache.keep(strconv.Itoa(i), &cachedSet{keys: make(keySet, 1)})
	}
	sets := maps.Collect(cache.sets.All())
	assert.Len(t, sets, maxCachedSets)
	assert.NotContains(t, sets, "0")
}

func FuzzParseKeySet(f *testing.F) {
	f.Add(`{"keys":[{"kty":"OKP","crv":"Ed25519","x":"11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo","nbf":1,"kid":"a"},null]}`)
	f.Add(`{"kty":"OKP","crv":"Ed25519","x":"AAAA"}`)
	f.Fuzz(func(t *testing.T, body string) {
		set, _ := parseKeySet([]byte(body))
		for _, k := range set {
			require.Len(t, k.key, ed25519.PublicKeySize, "any other length makes ed25519.Verify panic")
		}
	})
}

// BenchmarkNonceLog reports the memory of a log that has been full for a while.
func BenchmarkNonceLog(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	before := heap()
	var log *nonceLog
	for b.Loop() {
		log = new(nonceLog)
		for i := range 4 * maxNonces {
			created := time.Unix(int64(1+i), 0)
			require.NoError(b, log.record("bot", &signature{nonce: strconv.Itoa(i), created: created, expires: time.Now().Add(time.Hour)}))
		}
	}
	b.ReportMetric(heap()-before, "MiB")
	runtime.KeepAlive(log)
}
