package queue

import (
	"context"
	"database/sql/driver"
	"errors"
)

// reusing makes SQLite connections that parse each query only once. River sends
// the same few twenty times a second, and parsing one costs more than running it.
type reusing struct{ driver.Connector }

func (r reusing) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := r.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return reusingConn{conn.(sqliteConn), map[string]driver.Stmt{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

// maxParsed is several times the queries of a bot and River together.
const maxParsed = 500

type reusingConn struct {
	sqliteConn
	parsed map[string]driver.Stmt
}

// QueryContext must not be given a query whose rows are still open.
func (c reusingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if c.parsed[query] == nil {
		if len(c.parsed) >= maxParsed {
			return c.sqliteConn.QueryContext(ctx, query, args)
		}
		stmt, err := c.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		c.parsed[query] = stmt
	}
	return c.parsed[query].(driver.StmtQueryContext).QueryContext(ctx, args)
}

func (c reusingConn) Close() (err error) {
	for _, stmt := range c.parsed {
		err = errors.Join(err, stmt.Close())
	}
	return errors.Join(err, c.sqliteConn.Close())
}
