// The race detector makes this test ten times slower.
//go:build !race

package main

import (
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/internal/need"
)

// TestRealSite scans the SQLite manual, which has broken links of its own, with
// more planted in it. What the scan calls broken is compared with the files.
func TestRealSite(t *testing.T) {
	const manual = "/usr/share/doc/sqlite3"
	if _, err := os.Stat(manual + "/index.html"); err != nil {
		need.Missing(t, "the SQLite manual", "apt-get install sqlite3-doc")
	}
	dir := isolate(t)
	root := filepath.Join(dir, "site")
	require.NoError(t, os.CopyFS(root, os.DirFS(manual)))
	planted := plant(t, root)
	origin := nginx(t, dir)

	out := execute(t.Context(), fetch.Config{}, "scan", origin, "-f", "json", "--allow-private", "--state=memory", "--policy", unpaced(t))
	require.Equal(t, 1, out.exit, out.stderr)
	r := out.result(t)

	var broken []string
	for _, address := range r.with("broken") {
		u, err := url.Parse(address)
		require.NoError(t, err)
		broken = append(broken, strings.TrimSuffix(u.Path+"#"+u.Fragment, "#"))
	}
	slices.Sort(broken)
	assert.Subset(t, broken, planted)
	assert.Equal(t, brokenOnDisk(t, root), broken)
	assert.Empty(t, r.with("unverified"))
	t.Logf("%d ok, %d broken, of which %d were planted", len(r.with("ok")), len(broken), len(planted))
}

// plant breaks the manual in several ways, and returns the addresses that then fail.
func plant(t *testing.T, root string) []string {
	edit := func(name, from, to string) {
		data, err := os.ReadFile(filepath.Join(root, name))
		require.NoError(t, err)
		require.Contains(t, string(data), from)
		writeFile(t, root, name, strings.ReplaceAll(string(data), from, to))
	}
	for _, name := range []string{"c3ref/open.html", "images/sqlite370_banner.gif", "sqlite.css"} {
		require.NoError(t, os.Remove(filepath.Join(root, name)))
	}
	edit("pragma.html", `"pragma_journal_mode"`, `"renamed"`)
	edit("releaselog/3_7_0.html", "<body>", `<body><a href="../Wal.html">WAL</a><script src="old.js"></script><a href="../wal.html#nowhere">WAL</a>`)
	return []string{
		"/c3ref/open.html", "/images/sqlite370_banner.gif", "/sqlite.css", "/pragma.html#pragma_journal_mode",
		"/Wal.html", "/releaselog/old.js", "/wal.html#nowhere",
	}
}

// brokenOnDisk follows the manual's links by other means than the program's:
// files for HTTP, a document tree for tokens, and net/url for the WHATWG parser.
func brokenOnDisk(t *testing.T, root string) []string {
	anchors := map[string]map[string]bool{} // by path; nil for a missing file
	broken, wanted := map[string]bool{}, map[[2]string]bool{}
	for todo := []string{"/"}; len(todo) > 0; todo = todo[1:] {
		path := todo[0]
		if _, seen := anchors[path]; seen {
			continue
		}
		name := path
		if strings.HasSuffix(name, "/") {
			name += "index.html"
		}
		data, err := os.ReadFile(root + name)
		if anchors[path] = nil; err != nil {
			require.ErrorIs(t, err, fs.ErrNotExist)
			broken[path] = true
		}
		if err != nil || !strings.HasSuffix(name, ".html") {
			continue
		}
		doc, err := html.Parse(strings.NewReader(string(data)))
		require.NoError(t, err)
		anchors[path] = map[string]bool{"": true, "top": true}
		for n := range doc.Descendants() {
			for _, a := range n.Attr {
				switch {
				case a.Key == "id" || a.Key == "name" && n.Data == "a":
					anchors[path][a.Val] = true
				case a.Key == "href" || a.Key == "src":
					u, err := (&url.URL{Path: path}).Parse(strings.ReplaceAll(strings.TrimSpace(a.Val), `\`, "/"))
					if err == nil && u.Scheme == "" && u.Host == "" {
						todo, wanted[[2]string{u.Path, u.Fragment}] = append(todo, u.Path), true
					}
				}
			}
		}
	}
	for w := range wanted {
		if has := anchors[w[0]]; has != nil && !has[w[1]] {
			broken[w[0]+"#"+w[1]] = true
		}
	}
	return slices.Sorted(maps.Keys(broken))
}

// nginx serves dir/site on loopback, and returns its origin.
func nginx(t *testing.T, dir string) string {
	program := need.Program(t, "apt-get install nginx", "nginx", "/usr/sbin/nginx")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().String()
	require.NoError(t, listener.Close())
	config := writeFile(t, dir, "nginx.conf", fmt.Sprintf(`daemon off; master_process off; pid pid; events {}
		http {
			client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
			access_log off; types { text/html html; text/css css; } default_type application/octet-stream;
			server { listen %s; root site; }
		}`, address))
	cmd := exec.CommandContext(t.Context(), program, "-p", dir, "-c", config, "-e", "error.log")
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // killed when the context ends
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}, time.Minute, 10*time.Millisecond)
	return "http://" + address
}
