package queue

import (
	"context"
	"database/sql"
	"iter"
	"time"
)

// A Querier is a database or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Rows yields a T for each row of a query; columns says where in it the row's
// values go. SQLite has one connection, so the loop must not query again.
func Rows[T any](ctx context.Context, q Querier, columns func(*T) []any, query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var zero T
		rows, err := q.QueryContext(ctx, query, args...)
		if err != nil {
			yield(zero, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			var row T
			if err := rows.Scan(columns(&row)...); !yield(row, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(zero, err)
		}
	}
}

// All returns what [Rows] yields.
func All[T any](ctx context.Context, q Querier, columns func(*T) []any, query string, args ...any) ([]T, error) {
	return Collect(Rows(ctx, q, columns, query, args...))
}

// Collect returns all of rows, or their error.
func Collect[T any](rows iter.Seq2[T, error]) (all []T, _ error) {
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, nil
}

// Map returns the rows of a query with two columns, by the first.
func Map[K comparable, V any](ctx context.Context, q Querier, query string, args ...any) (map[K]V, error) {
	type pair struct {
		key   K
		value V
	}
	pairs, err := All(ctx, q, func(p *pair) []any { return []any{&p.key, &p.value} }, query, args...)
	m := make(map[K]V, len(pairs))
	for _, p := range pairs {
		m[p.key] = p.value
	}
	return m, err
}

// Column is the columns of a query that has only one.
func Column[T any](value *T) []any { return []any{value} }

// Time scans Unix milliseconds, as in (*Time)(&t). Zero and NULL are the zero time.
type Time time.Time

// Scan implements [sql.Scanner].
func (t *Time) Scan(column any) error {
	var millis sql.NullInt64
	err := millis.Scan(column)
	if millis.Int64 != 0 {
		*t = Time(time.UnixMilli(millis.Int64).UTC())
	}
	return err
}
