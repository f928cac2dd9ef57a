package queue_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/botiquette/botiquette/examples/internal/queue"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "queue")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	q, err := queue.Open(ctx, filepath.Join(dir, "demo.db"), "demo", `CREATE TABLE reading (store TEXT NOT NULL)`)
	check(err)
	defer func() { check(q.Close()) }()
	check(q.Update(ctx, func(tx *queue.Tx) error {
		return tx.Enrol(ctx, "read", "shop.example", 24*time.Hour)
	}))

	read := func(ctx context.Context, job *queue.Job) error {
		fmt.Println("reading", job.Key) // the slow part, outside any transaction
		return job.Finish(ctx, func(tx *queue.Tx) error {
			_, err := tx.ExecContext(ctx, `INSERT INTO reading VALUES ($1)`, job.Key)
			return err
		})
	}
	check(q.RunDue(ctx, queue.Workers{Handlers: map[string]queue.Handler{"read": read}}))

	entries, err := q.List(ctx)
	check(err)
	fmt.Println("again in", time.Until(entries[0].Due).Round(time.Hour))
	// Output:
	// reading shop.example
	// again in 24h0m0s
}
