package sqlitestate

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/botiquette/botiquette/internal/sqlitefile"
	"github.com/botiquette/botiquette/internal/state"
)

const (
	applicationID = 0x626f7471 // "botq"
	formatVersion = 2
)

// Times are nanoseconds on the state's clock. A row counts until it ends.
const (
	tablesSinceV1 = `
CREATE TABLE clock (latest INTEGER NOT NULL, lead INTEGER NOT NULL, stepped INTEGER NOT NULL) STRICT;
INSERT INTO clock VALUES (0, 0, 0);

CREATE TABLE exclusions (domain TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;`

	tablesSinceV2 = `
CREATE TABLE records (key BLOB PRIMARY KEY, ends INTEGER NOT NULL, data BLOB NOT NULL) STRICT, WITHOUT ROWID;
CREATE INDEX records_ends ON records (ends);

CREATE TABLE robots (
	key BLOB PRIMARY KEY, stamp TEXT NOT NULL, saved INTEGER NOT NULL, ends INTEGER NOT NULL,
	holder TEXT NOT NULL, lease INTEGER NOT NULL, priority INTEGER NOT NULL, data BLOB
) STRICT;
CREATE INDEX robots_ends ON robots (ends);`
)

// format returns the file's format, or zero if the file is blank. It fails if
// the file holds anything but a state that this version reads.
func (t *tx) format() (version int) {
	var id, objects int
	t.get(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`, nil, &id, &version, &objects)
	switch {
	case t.err != nil, id == 0 && version == 0 && objects == 0:
	case id != applicationID:
		t.err = errors.New("the file holds another program's data; name a different one")
	case version > formatVersion:
		t.err = fmt.Errorf("the file is from a newer version of botiquette (format %d; this one reads %d); upgrade, or name a different file", version, formatVersion)
	case version < 1:
		t.err = sqlitefile.Corrupt(fmt.Sprintf("it names format %d", version))
	}
	return version
}

// upgrade brings the file to the current format.
func (t *tx) upgrade() {
	switch t.format() {
	case formatVersion:
		return
	case 0:
		t.execOnce(tablesSinceV1 + tablesSinceV2)
	case 1:
		t.upgradeFromV1()
	}
	t.execOnce(fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d`, applicationID, formatVersion))
}

// upgradeFromV1 merges the tables of buckets and of holds into records, under
// the same keys. Holds were slots, pauses, revisit times and grants.
func (t *tx) upgradeFromV1() {
	t.execOnce(`ALTER TABLE clock ADD stepped INTEGER NOT NULL DEFAULT 0;
		UPDATE clock SET stepped = latest WHERE lead > 0;
		ALTER TABLE robots RENAME TO old_robots; DROP INDEX robots_ends;` + tablesSinceV2 + `
		INSERT INTO robots SELECT key, stamp, saved, ends, '', 0, 0, data FROM old_robots`)

	records := map[string]*state.Record{}
	var key []byte
	var r state.Record
	t.each(`SELECT key, refilled, due, last, arrived, hold, gap, ends FROM buckets`, nil,
		[]any{&key, &r.Refilled, &r.Due, &r.Last, &r.Arrived, &r.Rest, &r.Gap, &r.Keep},
		func() { records[string(key)] = new(r) })
	var ends state.Time
	t.each(`SELECT key, ends FROM holds`, nil, []any{&key, &ends}, func() {
		if records[string(key)] == nil {
			records[string(key)] = new(state.Record)
		}
		r := records[string(key)]
		r.Holds = append(r.Holds, state.Hold{ID: state.NewID(), Ends: ends})
	})
	for key, r := range records {
		t.exec(`INSERT INTO records VALUES (?, ?, ?)`, []byte(key), max(r.Needed(), r.Keep), encode(r))
	}
	t.execOnce(`DROP TABLE buckets; DROP TABLE holds; DROP TABLE old_robots`)
}

// A record is stored as little-endian 64-bit integers: its fields in this order,
// the number of its holds, and then three for each hold and each place in its queue.
func fields(r *state.Record) []*int64 {
	return []*int64{
		(*int64)(&r.Refilled), (*int64)(&r.Due), (*int64)(&r.Last), (*int64)(&r.Arrived),
		(*int64)(&r.Rest), (*int64)(&r.Gap), (*int64)(&r.Keep), &r.Failures, &r.Throttles, (*int64)(&r.Holder),
	}
}

func encode(r *state.Record) []byte {
	words := make([]int64, 0, 16)
	for _, field := range fields(r) {
		words = append(words, *field)
	}
	words = append(words, int64(len(r.Holds)))
	for _, holds := range [][]state.Hold{r.Holds, r.Queue} {
		for _, h := range holds {
			words = append(words, int64(h.ID), int64(h.Ends), h.Priority)
		}
	}
	data, _ := binary.Append(nil, binary.LittleEndian, words) // integers always encode
	return data
}

func decode(data []byte, r *state.Record) bool {
	words, into := make([]int64, len(data)/8), fields(r)
	if _, err := binary.Decode(data, binary.LittleEndian, words); err != nil || len(words) <= len(into) {
		return false
	}
	for i, field := range into {
		*field = words[i]
	}
	n := words[len(into)]
	var holds []state.Hold
	for words = words[len(into)+1:]; len(words) >= 3; words = words[3:] {
		holds = append(holds, state.Hold{ID: state.ID(words[0]), Ends: state.Time(words[1]), Priority: words[2]})
	}
	if n < 0 || n > int64(len(holds)) {
		return false
	}
	r.Holds, r.Queue = holds[:n:n], holds[n:]
	return true
}
