package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/botiquette/botiquette/fetch/policy"
)

// Files audits the access logs at paths, as [Logs] does. The path "-" is
// standard input, and a file that is named twice is read once.
func Files(ctx context.Context, p policy.Policy, opts Options, paths ...string) (*Report, error) {
	var logs []Log
	var seen []os.FileInfo
	for _, path := range paths {
		f := os.Stdin
		if path != "-" {
			var err error
			if f, err = os.Open(path); err != nil {
				return nil, fileError(path, err)
			}
			defer f.Close() //nolint:errcheck // it is only read
		}
		info, err := f.Stat()
		if err != nil {
			return nil, fileError(path, err)
		}
		if !slices.ContainsFunc(seen, func(s os.FileInfo) bool { return os.SameFile(s, info) }) {
			seen, logs = append(seen, info), append(logs, Log{Name: path, Reader: f})
		}
	}
	return Logs(ctx, p, opts, logs...)
}

// fileError names a log once, and printably: a server may name a log after the
// host that a visitor asked for.
func fileError(name string, err error) error {
	if e, ok := errors.AsType[*os.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("audit: %s: %w", printable(name), err)
}

// A Log is an access log with the name that a report gives it.
type Log struct {
	Name   string
	Reader io.Reader
}

// Logs audits access logs in any order, plain or gzipped, of one site or many.
// It merges them by time and reads each once.
//
// A line in no known format is counted in the report. The error is for a log
// that cannot be read to its end.
func Logs(ctx context.Context, p policy.Policy, opts Options, logs ...Log) (*Report, error) {
	a, err := New(p, opts)
	if err != nil {
		return nil, err
	}
	var custom *layout
	if opts.LogFormat != "" {
		if custom, err = parseLogFormat(opts.LogFormat); err != nil {
			return nil, err
		}
	}
	readers := make([]*reader, len(logs))
	for i, log := range logs {
		if readers[i], err = a.newReader(log, custom); err != nil {
			return nil, fileError(log.Name, err)
		}
	}
	if err := a.judgeAll(ctx, readers); err != nil {
		return nil, err
	}
	a.report.Lines += a.report.messages + a.report.Unreadable
	a.report.Others += a.report.messages
	return a.Report(), nil
}
