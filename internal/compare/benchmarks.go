package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// results holds the figures of a go test run, by "Benchmark/name unit".
type results map[string][]float64

// bench runs the benchmarks of one of the library's packages, all of them
// rounds times over, so that each takes turns with its peers.
func bench(pkg, pattern, benchtime string, rounds int) results {
	r := results{}
	for range rounds {
		out, err := exec.Command("go", "-C", "../..", "test", pkg, "-run=^$", "-bench="+pattern, "-benchtime="+benchtime, "-benchmem", "-timeout=0").CombinedOutput()
		if err != nil {
			check(fmt.Errorf("%s: %w\n%s", pkg, err, out))
		}
		for line := range strings.Lines(string(out)) {
			fields := strings.Fields(line)
			if len(fields) < 4 || !strings.HasPrefix(fields[0], "Benchmark") {
				continue
			}
			name, _, _ := strings.CutLast(strings.TrimPrefix(fields[0], "Benchmark"), "-")
			for pair := range slices.Chunk(fields[2:], 2) {
				key := name + " " + pair[1]
				r[key] = append(r[key], must(strconv.ParseFloat(pair[0], 64)))
			}
		}
	}
	return r
}

func (r results) of(key string) float64 {
	if len(r[key]) == 0 {
		check(fmt.Errorf("no benchmark gave %q; is BOTIQUETTE_CORPUS set, and what .ci/run installs there?", key))
	}
	return median(r[key])
}

func admission() []row {
	r := bench("./pacing", "Admission", "500000x", 5)
	many, few := r.of("Admission/waiting=100000 ns/op"), r.of("Admission/waiting=1000 ns/op")
	return []row{{"One admission with 100,000 callers waiting, against 1,000", "≤ 3×", fmt.Sprintf("%.1f× (%.1f µs)", many/few, many/1000), ""}}
}

func robotsAndSitemaps() []row {
	r := bench("./robots", "ParseAndSelect|Match|Kept", "500ms", 5)
	versus := func(what, target, name, unit, shown string, scale float64) row {
		ours, theirs := r.of(name+"/robots "+unit), r.of(name+"/temoto "+unit)
		return row{what, target, fmt.Sprintf("%.0f× (%.3g %s)", theirs/ours, ours/scale, shown), fmt.Sprintf("temoto %.3g %s", theirs/scale, shown)}
	}
	s := bench("./robots/sitemap", "Read", "3x", 3)
	return []row{
		versus("robots.txt: parse and select, faster by", "≥ 20×", "ParseAndSelect", "ns/op", "µs", 1000),
		versus(fmt.Sprintf("robots.txt: match (%.0f allocations), faster by", r.of("Match/robots allocs/op")), "≥ 20×", "Match", "ns/op", "µs", 1000),
		versus("robots.txt: memory kept, smaller by", "≥ 30×", "Kept", "B/host", "KB", 1000),
		{"Memory to read a sitemap of 5,000 and of 50,000 entries", "the same", fmt.Sprintf("%.0f KB and %.0f KB", s.of("Read/5000 B-held")/1000, s.of("Read/50000 B-held")/1000), ""},
	}
}

func signingCost() []row {
	r := bench("./signing", "Sign$", "1s", 5)
	cost := func(form string) float64 { return r.of("Sign/" + form + " x-total") }
	return []row{{"Signing against bare Ed25519: string, dictionary and directory form", "≤ 1.4×",
		fmt.Sprintf("%.2f×, %.2f×, %.2f×", cost("string"), cost("dictionary"), cost("directory")), ""}}
}

func shopifyParsers() []row {
	p, h := bench("./shopify", "ParseProducts", "500ms", 7), bench("./shopify", "Homepage$", "20x", 1)
	ours, theirs := p.of("ParseProducts/botiquette ns/op"), p.of("ParseProducts/v1-Unmarshal ns/op")
	return []row{
		{"Time to parse 250 products, against encoding/json v1", "≤ 1×", fmt.Sprintf("%.2f× (%.1f ms)", ours/theirs, ours/1e6), fmt.Sprintf("%.1f ms", theirs/1e6)},
		{"Time to read a homepage, against tokenising it", "< 2×", fmt.Sprintf("%.2f× (worst page %.2f×)", h.of("Homepage x-tokeniser"), h.of("Homepage x-worst-page")), ""},
	}
}

func auditSpeed() []row {
	r, m := bench("./fetch/audit", "Logs", "1x", 3), bench("./fetch/audit", "MillionLines", "1x", 1)
	k := func(format string) float64 { return r.of("Logs/"+format+" lines/s") / 1000 }
	return []row{
		{"Audit, lines a second: combined, gzipped, Caddy", "≥ 200k", fmt.Sprintf("%.0fk, %.0fk, %.0fk", k("combined"), k("combined.gz"), k("caddy")), ""},
		{"The same, Caddy with a signature on every line", "≥ 200k", fmt.Sprintf("%.0fk", k("caddy-signed")), ""},
		{"Audit, heap after 100,000 and a million lines", "the same", fmt.Sprintf("%.1f MB and %.1f MB", m.of("MillionLinesHeap MB@100k"), m.of("MillionLinesHeap MB@1M")), ""},
	}
}

func fleetRate() []row {
	r := bench("./internal/statetest", "Fleet/Redis", "1x", 1)
	return []row{{"Share of the global rate that 8 processes on Redis use, at burst 1 and 4", "≥ 90%",
		fmt.Sprintf("%.1f%%, %.1f%%", r.of("Fleet/Redis/burst=1 %-of-rate"), r.of("Fleet/Redis/burst=4 %-of-rate")), ""}}
}

func browserLoad() []row {
	r := bench("./fetch/browser", "Load/fresh", "30x", 1)
	return []row{{"Chromium loading a page with 50 scripts, against a direct load", "≤ 1.2×",
		fmt.Sprintf("%.2f× (%.0f ms)", r.of("Load/fresh layered/direct"), r.of("Load/fresh layered-ms")), fmt.Sprintf("%.0f ms", r.of("Load/fresh direct-ms"))}}
}

func linkcheckScale() []row {
	r := bench("./examples/linkcheck", "Scale/default", "1x", 1)
	of := func(unit string) float64 { return r.of("Scale/default_state " + unit) }
	return []row{{"linkcheck on 100,000 pages, against 10,000", "≤ 12×, < 300 MB", fmt.Sprintf("%.1f× (%.0f s), %.0f MB", of("time-ratio"), of("s/100k"), of("peak-MB")), ""}}
}
