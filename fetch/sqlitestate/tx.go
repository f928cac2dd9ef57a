package sqlitestate

import (
	"crypto/sha256"
	"strings"
	"time"

	"github.com/botiquette/botiquette/internal/sqlitefile"
	"github.com/botiquette/botiquette/internal/state"
)

const (
	// After sweepEvery new rows, rows that have ended are
	// deleted: more than can have been added, and few enough to hold nobody up.
	sweepEvery = 64
	sweepRows  = 1024

	// maxCached bounds the bytes of the rows kept in memory.
	maxCached = 16 << 20
	rowBytes  = 256

	// The stored clock may lag by this much, which saves a write in most transactions.
	clockLag = 250 * time.Millisecond
)

// A tx is the [state.Tx] of a file. What it has read stays in memory until
// another process writes.
type tx struct {
	conn

	version     int64 // SQLite's count of other connections' commits
	clock       state.Clock
	storedClock state.Clock
	rows        map[name]*row // nil when nothing is cached
	exclusions  map[string]bool
	cached      int // bytes
	edited      []*row
	unswept     int
}

type name struct {
	table state.Table
	name  string
}

// A row is a record as the file has it.
type row struct {
	state.Record
	key    []byte
	ends   state.Time // zero if the file has no such row
	edited bool
}

// update runs f as one transaction.
func (t *tx) update(durable bool, f func()) {
	if durable {
		t.execOnce(`PRAGMA synchronous = FULL`)
		defer t.regardless(`PRAGMA synchronous = NORMAL`) // if this fails, updates are only slower
	}
	t.atomically(func() {
		t.begin()
		f()
		t.flush()
	})
	if t.err != nil {
		t.rows = nil
	}
}

// view runs f, which only reads, outside any transaction. It reports whether what f
// read stands, as it does if no other process has written since the last update.
func (t *tx) view(f func()) bool {
	if t.tick(); !t.hasCache() || t.clockIsDue() {
		return false
	}
	f()
	if t.othersWrote() || t.err != nil {
		t.rows = nil
	}
	return t.rows != nil
}

// othersWrote reports whether another process has committed since the last call.
func (t *tx) othersWrote() bool {
	known := t.version
	t.get(`PRAGMA data_version`, nil, &t.version)
	return t.version != known
}

func (t *tx) hasCache() bool { return t.rows != nil && t.cached <= maxCached }

func (t *tx) tick() { t.clock = t.clock.Advance(state.Time(time.Now().UnixNano())) }

// clockIsDue reports whether the clock must be stored.
func (t *tx) clockIsDue() bool {
	return t.clock.Now-t.storedClock.Now > clockLag || t.clock.Lead != t.storedClock.Lead
}

func (t *tx) begin() {
	if t.othersWrote() || !t.hasCache() {
		t.rows, t.exclusions, t.edited, t.cached = map[name]*row{}, map[string]bool{}, nil, 0
		c := &t.storedClock
		if !t.get(`SELECT latest, lead, stepped FROM clock`, nil, &c.Now, &c.Lead, &c.Stepped) && t.err == nil {
			t.err = sqlitefile.Corrupt("its clock is missing")
		}
		t.clock = *c
	}
	t.tick()
}

func (t *tx) flush() {
	for _, r := range t.edited {
		// ends is rounded up, so that its index seldom changes.
		if ends := max(r.Needed(), r.Keep); ends > r.ends || r.ends <= t.clock.Now {
			r.ends = ends + time.Minute
			t.exec(`REPLACE INTO records VALUES (?, ?, ?)`, r.key, r.ends, encode(&r.Record))
			t.unswept++
		} else {
			t.exec(`UPDATE records SET data = ? WHERE key = ?`, encode(&r.Record), r.key)
		}
		r.edited = false
	}
	t.edited = t.edited[:0]

	if c := t.clock; t.clockIsDue() {
		t.exec(`UPDATE clock SET latest = ?, lead = ?, stepped = ?`, c.Now, c.Lead, c.Stepped)
		t.storedClock = c
	}
	if t.unswept >= sweepEvery {
		t.exec(`DELETE FROM records WHERE key IN (SELECT key FROM records WHERE ends <= ? LIMIT ?)`, t.clock.Now, sweepRows)
		t.exec(`DELETE FROM robots WHERE rowid IN (SELECT rowid FROM robots WHERE ends <= ?1 AND lease <= ?1 LIMIT ?2)`, t.clock.Now, sweepRows)
		t.unswept = 0
	}
}

// tableNames go into the keys, and so are part of the format.
var tableNames = [...]string{
	state.Hosts: "host", state.Domains: "domain", state.Globals: "global",
	state.Pauses: "pause", state.Visits: "floor", state.Grants: "grant", state.Spaces: "space",
}

// digest returns the key of a name. Each kind of name has its own keys.
func digest(kind, name string) []byte {
	sum := sha256.Sum256([]byte(kind + " " + name))
	return sum[:16]
}

func (t *tx) row(table state.Table, n string) *row {
	r := t.rows[name{table, n}]
	if r == nil {
		r = &row{key: digest(tableNames[table], n)}
		var data []byte
		if t.get(`SELECT ends, data FROM records WHERE key = ?`, []any{r.key}, &r.ends, &data) && !decode(data, &r.Record) {
			t.err = sqlitefile.Corrupt("a record cannot be read")
		}
		t.rows[name{table, strings.Clone(n)}] = r
		t.cached += rowBytes + len(n)
	}
	if r.ends <= t.clock.Now && !r.edited {
		r.Record = state.Record{} // whether or not it has been swept
	}
	return r
}

func (t *tx) Read(table state.Table, name string) *state.Record { return &t.row(table, name).Record }

func (t *tx) Edit(table state.Table, name string) *state.Record {
	r := t.row(table, name)
	if !r.edited {
		r.edited, t.edited = true, append(t.edited, r)
	}
	return &r.Record
}

func (t *tx) HasExclusion(domain string) bool {
	excluded, known := t.exclusions[domain]
	if !known {
		t.get(`SELECT true FROM exclusions WHERE domain = ?`, []any{domain}, &excluded)
		t.exclusions[strings.Clone(domain)] = excluded
		t.cached += rowBytes
	}
	return excluded
}

func (t *tx) SetExclusion(domain string, excluded bool) {
	if t.exclusions[domain] = excluded; excluded {
		t.exec(`REPLACE INTO exclusions VALUES (?)`, domain)
	} else {
		t.exec(`DELETE FROM exclusions WHERE domain = ?`, domain)
	}
}

func (t *tx) Exclusions() (domains []string) {
	var domain string
	t.each(`SELECT domain FROM exclusions ORDER BY domain`, nil, []any{&domain}, func() { domains = append(domains, domain) })
	return domains
}
