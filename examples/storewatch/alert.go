package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/internal/cli"
	"github.com/botiquette/botiquette/shopify"
)

type alertCmd struct {
	Add    alertAddCmd    `cmd:"" help:"Add a rule. storewatch run posts each change that meets it."`
	List   alertListCmd   `cmd:"" default:"withargs" help:"Show the rules, and how many alerts are waiting."`
	Remove alertRemoveCmd `cmd:"" help:"Remove a rule, and its alerts that are waiting."`
}

type alertAddCmd struct {
	Webhook string   `arg:"" help:"The URL to post to."`
	Store   string   `placeholder:"STORE" help:"Only this store."`
	Kind    []string `placeholder:"KIND" help:"Only these kinds of change, such as restocked."`
	Product string   `placeholder:"PRODUCT" help:"Only this product: its address, handle, ID or whole title."`
	Below   string   `placeholder:"PRICE" help:"Only when a price falls below this, in the store's currency."`
	Above   string   `placeholder:"PRICE" help:"Only when a price rises above this."`
}

func (c *alertAddCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	rule, err := c.rule()
	if err != nil {
		return err
	}
	return a.withDB(ctx, p, func(db *tracker.DB) error {
		id, err := db.AddRule(ctx, rule)
		if errors.Is(err, tracker.ErrUnknown) {
			return fmt.Errorf("%w; add it first", err)
		}
		if err == nil {
			fmt.Fprintf(p.Stdout, "rule %d: %s\n", id, cli.Text(conditions(rule)))
		}
		return err
	})
}

func (c *alertAddCmd) rule() (r tracker.Rule, err error) {
	r = tracker.Rule{Webhook: strings.TrimSpace(c.Webhook), Product: strings.TrimSpace(c.Product)}
	if u, err := url.Parse(r.Webhook); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return r, errors.New("the webhook must be a URL that begins with https:// or http://")
	}
	store := c.Store
	if site, page, ok := strings.Cut(r.Product, "/products/"); ok {
		u, err := url.Parse("/" + page)
		if err != nil {
			return r, fmt.Errorf("%.200q is not the address of a product", r.Product)
		}
		store, r.Product = cmp.Or(store, site), strings.Trim(u.Path, "/")
	}
	if store != "" {
		if r.Store, err = parseStore(store); err != nil {
			return r, err
		}
	}
	var errs [3]error
	r.Kinds, errs[0] = parseKinds(c.Kind)
	r.Below, errs[1] = parsePrice(c.Below)
	r.Above, errs[2] = parsePrice(c.Above)
	if len(r.Kinds) == 0 && (r.Below != nil || r.Above != nil) {
		r.Kinds = []shopify.ChangeKind{shopify.PriceChanged}
	}
	if r.Below != nil && r.Above != nil {
		return r, errors.New("--below and --above need a rule each")
	}
	return r, errors.Join(errs[:]...)
}

func parsePrice(typed string) (*decimal.Decimal, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return nil, nil
	}
	price, err := decimal.NewFromString(typed)
	if err != nil || strings.Trim(typed, "0123456789.") != "" {
		return nil, fmt.Errorf("%.40q is no price; write it as 1299.50, with no currency", typed)
	}
	return &price, nil
}

// conditions says in words which changes a rule is for.
func conditions(r tracker.Rule) string {
	words := []string{cmp.Or(strings.ReplaceAll(strings.Trim(fmt.Sprint(r.Kinds), "[]"), " ", " or "), "any change")}
	if r.Product != "" {
		words = append(words, "of "+r.Product)
	}
	if r.Below != nil {
		words = append(words, "below "+shopify.FormatPrice(*r.Below))
	}
	if r.Above != nil {
		words = append(words, "above "+shopify.FormatPrice(*r.Above))
	}
	return strings.Join(words, " ") + " in " + cmp.Or(tracker.Short(r.Store), "any store")
}

type alertListCmd struct{ formatFlags }

type ruleRow struct {
	Rule    int64  `json:"rule"`
	Webhook string `json:"webhook"`
	For     string `json:"for"`
	Waiting int    `json:"waiting"`
	Error   string `json:"error,omitzero"`
}

func (c *alertListCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	return a.withDB(ctx, p, func(db *tracker.DB) error {
		rules, err := db.Rules(ctx)
		t := c.table(p.Stdout, "rule", "webhook", "for", "waiting", "error")
		for _, rule := range rules {
			r := ruleRow{rule.ID, rule.Host(), conditions(rule), rule.Waiting, rule.Error}
			t.row(r, id(r.Rule), r.Webhook, r.For, strconv.Itoa(r.Waiting), r.Error)
		}
		return errors.Join(err, t.close())
	})
}

type alertRemoveCmd struct {
	Rule int64 `arg:"" help:"Its number."`
}

func (c *alertRemoveCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	return a.withDB(ctx, p, func(db *tracker.DB) error {
		err := db.RemoveRule(ctx, c.Rule)
		if err == nil {
			fmt.Fprintf(p.Stdout, "rule %d: removed\n", c.Rule)
		}
		return err
	})
}
