// Package statetest holds the tests that span the kinds of fetch.State: the
// contract that memory, SQLite and Redis all keep, and fleets of real
// processes under faults. It has no code of its own.
package statetest
