// Package browser drives Chromium under a bot's policy.
//
// Chromium has no network of its own. Each request that it would make is handed
// to Go and sent through a [fetch.Visit], or fails:
//
//   - A page load is a page of the visit: it takes the host's pace, counts
//     towards the page limit and stays on the visit's hosts.
//   - A page's images, styles, scripts and scripts' requests take the policy's
//     pace.assets. They may come from any host, and are cached for the visit.
//     robots.txt, never, deny and methods hold for them too.
//   - The only form that is ever submitted is the one that [Browser.Search] types into.
//   - Popups, prefetches, service workers, WebSockets and WebRTC are blocked.
//
// Ask [UserAgent] for the browser's name, give that to [fetch.New] with a
// policy that has user_agent: browser, and [Start] a browser for each visit.
package browser
