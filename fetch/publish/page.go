package publish

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/words"
)

// document says what the policy promises. The way to stop the bot comes first,
// since that is what most readers came for.
func (b *bot) document() document {
	doc := document{
		Title:   b.title(),
		Version: b.Version,
		Lead: append(operatorSays(b.Purpose), paragraph(
			b.Name, " is an automated program, or bot, that reads websites. If you found its name in your site’s log, ",
			"this page tells you what it asks for, how often, and how to stop it. ",
			"Its software enforces what is said here, except where the page gives its operator’s word.")),
		Facts: b.facts(),
	}
	if b.withLists {
		doc.Policy = PolicyName
	}
	for _, s := range []section{
		{"stop", "How to stop it", b.stopping()},
		{"paths", "What it asks for", b.paths()},
		{"pace", "How fast it goes", b.pace()},
		{"never", "What it never does", b.never()},
		{"practice", "How it is run", b.practice()},
		{"recognise", "How to recognise it", b.identity()},
		{"addresses", "Where it comes from", b.addresses()},
		{"data", "What happens to the data", b.data()},
		{"contact", "Whom to write to", b.contact()},
	} {
		if len(s.Blocks) > 0 {
			doc.Sections = append(doc.Sections, s)
		}
	}
	return doc
}

func (b *bot) title() string { return cmp.Or(oneLine(b.DisplayName), b.Name) }

// operatorSays returns the operator's words as paragraphs, marked as theirs.
func operatorSays(s string) []block {
	blocks := prose(s)
	if len(blocks) > 0 {
		blocks[0].Paragraph = say("Its operator says: ", blocks[0].Paragraph)
	}
	return blocks
}

func (b *bot) facts() []fact {
	soon := "Within " + length(b.Robots.Refresh)
	if b.Robots.PerVisit {
		soon = "From its next visit"
	}
	facts := []fact{
		{"Steady pace on your site", words.Count(b.Services, b.paced()) + " " + every(b.Pace.Host.Every), "pace"},
		{"A block in robots.txt works", soon, "stop"},
	}
	if b.SignatureAgent != "" {
		facts = append(facts, fact{"Its requests are", "Signed", "recognise"})
	}
	return facts
}

// paced names what the host's pace and Crawl-delay count: a browser's assets
// have a limit of their own.
func (b *bot) paced() string {
	if b.UserAgent == policy.Browser {
		return "page"
	}
	return "request"
}

func (b *bot) stopping() []block {
	blocks := []block{
		paragraph("To keep it off your whole site, put these lines in your ", code("/robots.txt"),
			", in place of any others that name ", b.Name, ":"),
		{Code: "User-agent: " + b.Name + "\nDisallow: /"},
	}
	if b.Robots.PerVisit {
		blocks = append(blocks, paragraph("This works from its next visit: it keeps no copy of that file between visits, and none for more than ",
			length(b.Robots.Refresh), ". After that it asks for nothing but the file itself."))
	} else {
		blocks = append(blocks, paragraph("This works within ", length(b.Robots.Refresh),
			", the longest that it keeps a copy of that file. After that it asks for nothing but the file itself."))
	}
	if path := b.samplePath(); path != "" {
		blocks = append(blocks,
			paragraph("To keep it from only one part, name that part instead. For example:"),
			block{Code: "User-agent: " + b.Name + "\nDisallow: " + path})
	}

	var notes []line
	if len(b.FormerNames) > 0 {
		notes = append(notes, say("It used to be called ", series(b.FormerNames, "and"), ". Rules under any name that it has had still hold."))
	}
	if b.Robots.BothGroups {
		notes = append(notes, say("It obeys your rules for ", code("User-agent: *"), " as well as those that name it."))
	} else {
		notes = append(notes, say("If none of your rules name it, it obeys those for ", code("User-agent: *"), ". Rules that name it replace those, so repeat any that should still hold."))
	}
	delay, honoured := 10*time.Second, "any delay in full"
	if limit := b.Robots.MaxCrawlDelay; limit > 0 {
		delay, honoured = min(delay, limit), "up to "+length(limit)
	}
	notes = append(notes, say("To slow it down, add ", code("Crawl-delay: "+seconds(delay)),
		" under its name: the seconds to leave between ", b.paced(), "s. It honours ", honoured, "."))
	withheld := say("If your site denies it ", code("/robots.txt"), ", with status 401 or 403, it stays away.")
	if b.Robots.AllowWithheld {
		withheld = say("It reads status 401 or 403 for ", code("/robots.txt"), " as having no rules, so let it read that file.")
	} else if b.UserAgent == policy.Browser {
		withheld = say(withheld, " After a 403 it may still load files that another site’s pages take from yours, since file stores give that status for any missing file.")
	}
	return append(blocks, block{List: append(notes, withheld)})
}

// samplePath returns a robots.txt pattern that blocks part of what the bot reads.
func (b *bot) samplePath() string {
	rules := b.rules()
	for _, rule := range rules {
		path := strings.TrimRight(rule.Path, "*")
		if path == "/" && rule.Path != path {
			return "/private/"
		}
		if path != "/" && len(rules) > 1 && !strings.Contains(path, "$") {
			return path
		}
	}
	return ""
}

// rules returns the allow rules without those for a path that is denied anyway.
func (b *bot) rules() []policy.Rule {
	scope := b.Scope()
	return slices.DeleteFunc(slices.Clone(b.Allow), func(rule policy.Rule) bool {
		u, err := url.ParseRequestURI(rule.Path)
		if err != nil || strings.Contains(rule.Path, "*") {
			return false
		}
		_, ok := scope.Permits(u)
		return !ok
	})
}

func (b *bot) paths() []block {
	due := say("Before anything else, and again when its copy is ", length(b.Robots.Refresh), " old.")
	if b.Robots.PerVisit {
		due = say("At the start of each visit, and again if a visit outlasts ", length(b.Robots.Refresh), ".")
	}
	due = say(due, " Sooner if it could not be read, or the copy was lost or cleared.")
	if b.Services > 1 {
		due = say(due, " Each of its ", words.Count(b.Services, "service"), " keeps its own copy.")
	}
	paths := &table{
		Head: []string{"Path", "Why", "How often"},
		Rows: [][]line{{say(code("/robots.txt")), say("To learn your rules. It may follow a redirect to them."), due}},
	}
	var patterns, floors, reasons bool
	for _, rule := range b.rules() {
		floors, reasons = floors || rule.Every > 0, reasons || rule.Why != ""
		path := say(code(rule.Path))
		switch {
		case rule.Path == "/*":
			path = say("Any page")
		case rule.Path == "/":
			path = say(path, " (home page)")
		case strings.Contains(rule.Path, "*"):
			patterns = true
		}
		paths.Rows = append(paths.Rows, []line{path, say(oneLine(rule.Why)), b.howOften(rule)})
	}

	blocks := []block{{Table: paths}}
	if reasons {
		blocks = append(blocks, paragraph("The reasons are its operator’s word."))
	}
	if patterns {
		blocks = append(blocks, paragraph("A ", code("*"), " stands for any characters. Where rows overlap, the most specific one holds."))
	}
	if b.UserAgent == policy.Browser {
		blocks = append(blocks, paragraph("It opens pages in a real browser, so it also asks for the images, styles, scripts and data that they load, where your ",
			code("/robots.txt"), " allows."))
	} else if !b.allowsAll() {
		blocks = append(blocks, paragraph("It asks for nothing else, though it may add a query to these paths."))
	}
	if floors {
		blocks = append(blocks, paragraph("Each form of your site’s address is counted by itself: http and https, with and without www."))
	}
	if b.Retries > 0 {
		blocks = append(blocks, paragraph("A request that fails may be repeated ", times(b.Retries), ", at the same pace."))
	}
	return blocks
}

func (b *bot) allowsAll() bool {
	return slices.ContainsFunc(b.Allow, func(rule policy.Rule) bool { return rule.Path == "/*" })
}

func (b *bot) howOften(rule policy.Rule) (l line) {
	if rule.AfterFailureOf != "" {
		l = say("Only after ", code(rule.AfterFailureOf), " has failed, and once for each failure. ")
	}
	switch {
	case rule.Every > 0 && strings.Contains(rule.Path, "*"):
		l = say(l, "Each at most ", times(b.Services), " ", every(rule.Every), ".")
	case rule.Every > 0:
		l = say(l, "At most ", times(b.Services), " ", every(rule.Every), ".")
	case l == nil:
		return say("As needed, at the pace below.")
	}
	if rule.Every > 0 && rule.PagedBy != "" {
		l = say(l, " Later pages, from ", code(rule.PagedBy+"=2"), ", are limited only by the pace below.")
	}
	return l
}

var areaNames = map[policy.Area]string{
	policy.Cart:     "a cart, bag or basket",
	policy.Checkout: "a checkout, a payment or an order",
	policy.Account:  "an account, a sign-in page or an order history",
}

func (b *bot) never() []block {
	var list []line
	for _, area := range b.Never {
		list = append(list, say("It never asks for an address that it recognises as ", areaNames[area], "."))
	}
	if len(b.Deny) > 0 {
		denied := say("It never asks for ", series(b.Deny, "or"), ".")
		if strings.Contains(strings.Join(b.Deny, ""), "*") {
			denied = say(denied, " A ", code("*"), " stands for any characters.")
		}
		list = append(list, denied)
	}
	blocks := []block{{List: append(list,
		say("It never uses an HTTP method other than ", series(b.Methods, "or"), "."),
		say("It never sends a request without its name."),
	)}}
	if b.UserAgent == policy.Browser {
		blocks = append(blocks, paragraph("All of this also holds for what a page’s scripts ask for."))
	}
	if len(b.Never) > 0 {
		blocks = append(blocks, paragraph("It recognises those pages by a list of the usual words for them, in the languages of Shopify’s storefronts and some others. ",
			"It can miss one that has another name; if yours does, disallow it in your ", code("/robots.txt"), "."))
	}
	return blocks
}
