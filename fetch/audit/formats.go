package audit

import (
	"net/url"
	"regexp"
	"strings"
)

// A format describes one maker's log. The syntax that holds its fields is read
// elsewhere: JSON, a layout, or W3C's columns.
type format struct {
	marker string           // a name that only this format has
	fields map[string]field // by the maker's names

	// series is set if the log comes in chunks: many small files, whose names do
	// not show what belongs together.
	series string
	// message reports whether an entry is something other than a client's request.
	message func(*entry) bool
	// tidy undoes the maker's own escapes and habits.
	tidy func(*entry)
}

// jsonFormats are tried in order. A line with no marker is taken for nginx's.
var jsonFormats = []*format{nginx, caddy, cloudflare, docker, cloudFront, nginx}

// nginx's variables also name the fields of every layout.
var nginx = &format{
	marker: "http_user_agent",
	fields: map[string]field{
		"time_local": fEnd, "time_iso8601": fEnd, "msec": fExactEnd, "request_time": fSeconds,
		"remote_addr": fPeer, "http_x_forwarded_for": fForwarded, "proxy_add_x_forwarded_for": fForwarded,
		"http_cf_connecting_ip": fRealIP, "http_x_real_ip": fRealIP, "http_true_client_ip": fRealIP,
		"request": fRequest, "request_method": fMethod, "request_uri": fTarget, "uri": fDecodedPath, "args": fQuery, "query_string": fQuery,
		"scheme": fScheme, "http_x_forwarded_proto": fForwardedScheme, "host": fHostName, "http_host": fHost, "server_name": fServer,
		"status": fStatus, "http_user_agent": fAgent, "http_referer": fReferer, "http_accept": fAccept, "http_sec_fetch_dest": fDest,
		"http_signature": fSignature, "http_signature_input": fSignatureInput, "http_signature_agent": fSignatureAgent,
		"sent_http_location": fLocation, "sent_http_retry_after": fRetryAfter,

		// Keys that sites often choose for these in JSON.
		"time": fEnd, "ts": fEnd, "timestamp": fEnd, "@timestamp": fEnd, "client_ip": fPeer, "remote_ip": fPeer, "x_forwarded_for": fForwarded,
		"method": fMethod, "vhost": fServer, "user_agent": fAgent, "referer": fReferer, "referrer": fReferer, "http_referrer": fReferer,

		// What Apache and AWS log, and nginx has no variable for.
		"start_time": fStart, "client_addr": fClient, "request_ms": fMillis, "request_us": fMicros,
	},
}

// apacheDirectives gives the variable for each directive of a LogFormat, apart
// from those for headers and for times with a format.
var apacheDirectives = map[string]string{
	"h": "${remote_addr}", "{c}h": "${remote_addr}", "{c}a": "${remote_addr}", "a": "${client_addr}",
	"v": "${server_name}", "V": "${host}", "H": "HTTP/${other}", // a decoded path before it may hold spaces
	"r": "${request}", "m": "${request_method}", "U": "${uri}", "q": "${args}", "s": "${status}",
	"t": "[${start_time}]", "D": "${request_us}", "{us}T": "${request_us}", "{ms}T": "${request_ms}",
	"{REQUEST_SCHEME}e": "${scheme}", "{REQUEST_SCHEME}x": "${scheme}", "%": "%",
}

var (
	alb = &format{series: "AWS ALB", fields: nginx.fields}

	albLayout, _ = newLayout(alb, `$type $time_iso8601 $elb $remote_addr $target $t1 $t2 $t3 $status $target_status $in $out `+
		`"$request" "$http_user_agent" $cipher $tls $group "$trace" "$sni" "$certificate" $rule $start_time "`)
)

var caddy = &format{
	marker: "ts",
	fields: map[string]field{
		"logger": fKind, "level": fLevel, "ts": fEnd, "duration": fGoDuration, "status": fStatus,
		"request": fCaddyRequest, "resp_headers": fAllReplyHeaders,
	},
	message: func(e *entry) bool {
		logger := e.text[fKind]
		return logger != "" && !strings.HasPrefix(logger, "http.log.access") || logger == "" && e.has(fLevel) && !e.has(fTarget)
	},
	tidy: func(e *entry) {
		if e.text[fScheme] = "http"; e.has(fScheme) {
			e.text[fScheme] = "https"
		}
		// Caddy logs no status when no handler answers, and sends an empty 200.
		// For a page, the reading that excuses more is a failure.
		if e.text[fStatus] == "0" && strings.HasSuffix(e.text[fTarget], "robots.txt") {
			e.text[fStatus], e.emptyBody = "200", true
		}
	},
}

var caddyRequest = map[string]field{
	"remote_addr": fPeer, "remote_ip": fPeer, "client_ip": fClient,
	"method": fMethod, "host": fHost, "uri": fTarget, "tls": fScheme, "headers": fAllHeaders,
}

var cloudflare = &format{
	series: "Cloudflare", marker: "EdgeStartTimestamp",
	fields: map[string]field{
		"EdgeStartTimestamp": fStart, "EdgeEndTimestamp": fEnd, "EdgeResponseStatus": fStatus, "ClientIP": fClient,
		"ClientRequestMethod": fMethod, "ClientRequestScheme": fScheme, "ClientRequestHost": fHost,
		"ClientRequestURI": fTarget, "ClientRequestPath": fPath, "ClientRequestUserAgent": fAgent, "ClientRequestReferer": fReferer,
		"RequestHeaders": fSomeHeaders, "ResponseHeaders": fSomeHeaders, "ClientRequestSource": fKind, "WorkerSubrequest": fLevel,
	},
	// A Worker's own fetches repeat the visitor's User-Agent.
	message: func(e *entry) bool {
		return e.text[fLevel] == "true" || e.text[fKind] != "" && e.text[fKind] != "eyeball"
	},
}

var docker = &format{
	marker: "stream",
	fields: map[string]field{"log": fWrapped, "stream": fKind},
}

// A W3C log is CloudFront's if it has that format's marker, and otherwise IIS's.
var (
	cloudFront = &format{
		series: "CloudFront", marker: "x-edge-location",
		fields: map[string]field{
			"date": fDate, "time": fEnd, "time-taken": fSeconds, "c-ip": fPeer, "x-forwarded-for": fForwarded, "sc-status": fStatus,
			"cs-method": fMethod, "cs-protocol": fScheme, "x-host-header": fHost, "cs(Host)": fServer,
			"cs-uri-stem": fPath, "cs-uri-query": fQuery, "cs(User-Agent)": fAgent, "cs(Referer)": fReferer,
		},
		tidy: func(e *entry) {
			for _, f := range [...]field{fPath, fQuery, fAgent, fReferer} {
				if strings.Contains(e.text[f], "%25") {
					e.text[f] = escapedTwice.ReplaceAllString(e.text[f], "%$1")
				}
			}
			if agent, err := url.PathUnescape(e.text[fAgent]); err == nil {
				e.text[fAgent] = agent
			}
		},
	}
	escapedTwice = regexp.MustCompile(`%25([[:xdigit:]]{2})`)

	iis = &format{
		fields: map[string]field{
			"date": fDate, "time": fEnd, "time-taken": fMillis, "c-ip": fPeer, "X-Forwarded-For": fForwarded, "cs(X-Forwarded-For)": fForwarded,
			"cs-method": fMethod, "cs-host": fHost, "cs(Host)": fHost, "cs-uri-stem": fPath, "cs-uri-query": fQuery,
			"sc-status": fStatus, "cs(User-Agent)": fAgent, "cs(Referer)": fReferer, "cs(Referrer)": fReferer,
		},
		tidy: func(e *entry) {
			e.text[fPath] = escapePath(e.text[fPath])
			e.text[fAgent] = strings.ReplaceAll(e.text[fAgent], "+", " ")
			e.text[fForwarded] = strings.ReplaceAll(e.text[fForwarded], "+", " ")
		},
	}
)
