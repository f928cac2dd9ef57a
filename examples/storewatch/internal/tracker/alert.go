package tracker

import (
	"bytes"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/botiquette/botiquette/examples/internal/queue"
)

// An alert is saved in the transaction that saves its change, and deleted once
// the webhook has accepted it. Each webhook is one entry in the queue, so one
// worker at a time posts to it, and always the oldest alert first.

const (
	alertJob     = "alert"
	longestRetry = 15 * time.Minute
	postTimeout  = 20 * time.Second
)

// An Alert is what a webhook is sent. Its ID is the same in each try.
type Alert struct {
	ID   string `json:"id"`
	Rule int64  `json:"rule"`
	Event
}

// raiseAlerts saves an alert for each change and rule that match.
func (tx txn) raiseAlerts(s Store, changes []Event) {
	if len(changes) == 0 {
		return
	}
	rules := tx.all((*Rule).columns, `SELECT id, body FROM rule WHERE store IS NULL OR store = $1 ORDER BY id`, s.ID)
	rules = slices.DeleteFunc(rules, func(r Rule) bool { return !slices.ContainsFunc(changes, r.matches) })
	// This also locks each webhook's entry, so that its alerts are numbered in the order of their commits.
	for _, r := range slices.SortedFunc(slices.Values(rules), func(a, b Rule) int { return strings.Compare(a.key(), b.key()) }) {
		tx.check(tx.Enrol(tx.ctx, alertJob, r.key(), longestRetry))
		e, err := tx.Get(tx.ctx, alertJob, r.key())
		if tx.check(err); e.Failures == 0 { // one that fails keeps its back-off
			tx.check(tx.Move(tx.ctx, alertJob, r.key(), time.Time{}))
		}
	}
	for _, e := range changes {
		for _, r := range rules {
			if r.matches(e) {
				tx.exec(`INSERT INTO alert (rule, store, webhook, body) SELECT id, $2, webhook, $3 FROM rule WHERE id = $1`, r.ID, s.ID, tx.encode(Alert{rand.Text(), r.ID, e}))
			}
		}
	}
}

// deliver posts a webhook's alerts until none is left, one fails or the job's time is up.
func (t *Tracker) deliver(ctx context.Context, job *queue.Job) error {
	for end := time.Now().Add(slice); time.Now().Before(end); {
		var id int64
		var body []byte
		var rule Rule
		err := t.queue.DB().QueryRowContext(ctx, `SELECT alert.id, alert.body, rule.body FROM alert JOIN rule ON rule.id = alert.rule
			WHERE alert.webhook = $1 ORDER BY alert.id LIMIT 1`, job.Key).Scan(&id, &body, decoded{&rule})
		if errors.Is(err, sql.ErrNoRows) {
			break
		}
		if err == nil {
			err = t.post(ctx, rule, body)
		}
		if err == nil {
			// SQLite may have given the number to another, if this one was forgotten meanwhile.
			_, err = t.queue.DB().ExecContext(job.Saving, `DELETE FROM alert WHERE id = $1 AND body = $2`, id, body)
		}
		if err != nil {
			return err
		}
	}
	return job.Finish(job.Saving, func(tx *queue.Tx) error {
		return inSteps(job.Saving, tx, func(tx txn) {
			if waiting := tx.all(queue.Column[int64], `SELECT id FROM alert WHERE webhook = $1 LIMIT 1`, job.Key); len(waiting) > 0 {
				tx.check(tx.Move(tx.ctx, alertJob, job.Key, time.Time{}))
			} else {
				tx.unschedule(job.Key)
			}
		})
	})
}

func (t *Tracker) post(ctx context.Context, r Rule, body []byte) error {
	var alert Alert
	if err := decode(body, &alert); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.Webhook, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("rule %d has no valid webhook", alert.Rule)
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Webhook-Id": {alert.ID}, "User-Agent": {t.bot.UserAgent()}}
	// A redirect would turn the POST into a GET, whose success would lose the alert.
	client := http.Client{Transport: t.Webhooks, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return fmt.Errorf("the webhook at %s: %s", r.Host(), describe(err))
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook at %s answered %d", r.Host(), resp.StatusCode)
	}
	return nil
}
