// Package sitemap lists the pages in a site's sitemaps, in constant memory.
//
// [Read] takes URL sets, sitemap indexes, plain lists, RSS and Atom, gzipped or
// not, and tells them apart by their content. It fetches through the caller's
// [http.Client], so a client that obeys robots.txt and paces itself does so
// for sitemaps too.
package sitemap

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/loose"
)

// The bounds of a zero [Reader].
const (
	// defaultMaxDepth leaves room for indexes of indexes, which the protocol
	// forbids and real sites have.
	defaultMaxDepth = 5
	// defaultMaxFiles is the largest index that the protocol allows, and its files.
	defaultMaxFiles = 50_001
	// defaultMaxSize is the protocol's bound on one file.
	defaultMaxSize = 50 << 20
)

// The causes of an [Error] for a bound that was passed.
var (
	ErrTooDeep      = errors.New("indexes are nested too deeply")
	ErrTooManyFiles = errors.New("there are too many files")
	ErrTooLarge     = errors.New("the file is too large")
)

// An Entry is a page that a sitemap lists.
type Entry struct {
	// Loc is the page's absolute http or https URL. It may be on any host.
	Loc string
	// LastMod is zero if the sitemap gives no date that can be read. A date with
	// no zone is taken as UTC.
	LastMod time.Time
	// Sitemap is the URL of the file that lists the page.
	Sitemap string
}

// An Error reports a file that could not be read, or not all of it.
type Error struct {
	URL string
	// Status is that of the reply, or 0 if none came.
	Status int
	Err    error
}

func (e *Error) Error() string { return fmt.Sprintf("sitemap: %s: %v", e.URL, e.Err) }

// Unwrap returns e.Err.
func (e *Error) Unwrap() error { return e.Err }

// A Reader reads sitemaps within bounds. The zero value is ready to use, and a
// Reader is safe for concurrent use.
type Reader struct {
	// Client fetches the files. Nil means [http.DefaultClient].
	Client *http.Client
	// MaxDepth is how many indexes may stand above a file. Zero means 5.
	MaxDepth int
	// MaxFiles bounds the files that one Read asks for. Zero means 50,001.
	MaxFiles int
	// MaxSize bounds the bytes of one file, before and after it is inflated.
	// Zero means 50 MiB.
	MaxSize int64
}

// Read is [Reader.Read] with the default bounds.
func Read(ctx context.Context, client *http.Client, urls ...string) iter.Seq2[Entry, error] {
	return Reader{Client: client}.Read(ctx, urls...)
}

// Read yields the pages of the sitemaps at urls, in order. It fetches a file
// when the loop gets to it, and only once. A page that is listed twice comes twice.
//
// A bad file yields an [*Error] after whatever could be read of it, and the
// loop may go on to the other files. The end of ctx and [ErrTooManyFiles] are
// yielded last.
//
// No response is open while the loop's body runs, so that may use the same
// client even if it allows one request at a time. Meanwhile a large file waits
// in the temporary directory.
func (r Reader) Read(ctx context.Context, urls ...string) iter.Seq2[Entry, error] {
	r.Client = cmp.Or(r.Client, http.DefaultClient)
	r.MaxDepth = cmp.Or(r.MaxDepth, defaultMaxDepth)
	r.MaxFiles = cmp.Or(r.MaxFiles, defaultMaxFiles)
	r.MaxSize = cmp.Or(r.MaxSize, defaultMaxSize)
	return func(yield func(Entry, error) bool) {
		w := walk{Reader: r, yield: yield, seen: map[digest]bool{}}
		for _, u := range urls {
			if w.file(layer.AsSitemap(ctx), u, 0) != nil {
				return
			}
		}
	}
}

// errStop ends a walk that has yielded its last.
var errStop = errors.New("the walk is over")

// A walk is one run of the iterator.
type walk struct {
	Reader
	yield func(Entry, error) bool
	seen  map[digest]bool
	files int
}

// A digest stands for a URL, whose length the site chooses.
type digest [sha256.Size]byte

func digestOf(u *url.URL) digest {
	if c, err := canon.URL(u); err == nil {
		u = c
	}
	return sha256.Sum256([]byte(u.String()))
}

// file yields the pages of one file, and then its fault if it has one. It returns nil or errStop.
func (w *walk) file(ctx context.Context, address string, depth int) error {
	var f download
	defer f.close()
	err := w.read(ctx, &f, address, depth)
	if err == nil || errors.Is(err, errStop) {
		return err
	}
	if errors.As(err, new(*http.MaxBytesError)) {
		err = fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, w.MaxSize)
	}
	if !w.yield(Entry{}, &Error{address, f.status, cmp.Or(ctx.Err(), err)}) || ctx.Err() != nil || w.files > w.MaxFiles {
		return errStop
	}
	return nil
}

func (w *walk) read(ctx context.Context, f *download, address string, depth int) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	asked := digestOf(req.URL)
	if w.seen[asked] {
		return nil
	}
	w.seen[asked] = true
	if w.files++; w.files > w.MaxFiles {
		return fmt.Errorf("%w: the limit is %d", ErrTooManyFiles, w.MaxFiles)
	}
	if err := f.get(w.Client, req, w.MaxSize); err != nil {
		return err
	}
	got := digestOf(f.url)
	if got != asked && w.seen[got] {
		return nil // it redirects to a file that has been read
	}
	w.seen[got] = true

	skipped, firstSkipped := 0, ""
	err = scan(f.content(), w.MaxSize, func(it item) error {
		switch loc, ok := absolute(it.loc, f.url); {
		case !ok:
			if skipped++; skipped == 1 {
				firstSkipped = it.loc
			}
		case ctx.Err() != nil:
			return ctx.Err()
		case it.isSitemap && depth >= w.MaxDepth:
			return fmt.Errorf("%w: the limit is %d", ErrTooDeep, w.MaxDepth)
		case it.isSitemap:
			return w.file(ctx, loc, depth+1)
		case !w.yield(Entry{Loc: loc, LastMod: loose.Date(it.date), Sitemap: address}, nil):
			return errStop
		}
		return nil
	})
	if err == nil && skipped > 0 {
		return fmt.Errorf("%.100q is not an http or https URL (entries skipped: %d)", firstSkipped, skipped)
	}
	return err
}
