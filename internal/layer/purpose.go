package layer

import "context"

// These marks exempt a request from some limits, so only this module can set them.
type (
	sitemapKey struct{}
	assetKey   struct{}
)

// AsSitemap marks requests made with ctx as sitemap fetches, which do not
// count towards a visit's page limit.
func AsSitemap(ctx context.Context) context.Context {
	return context.WithValue(ctx, sitemapKey{}, true)
}

// IsSitemap reports whether ctx comes from [AsSitemap].
func IsSitemap(ctx context.Context) bool { return ctx.Value(sitemapKey{}) != nil }

// AsAsset marks requests made with ctx as a browser's requests on behalf of a
// page on pageHost, a canonical host name with no port.
func AsAsset(ctx context.Context, pageHost string) context.Context {
	return context.WithValue(ctx, assetKey{}, pageHost)
}

// AssetOf returns the host given to [AsAsset].
func AssetOf(ctx context.Context) (pageHost string, ok bool) {
	pageHost, ok = ctx.Value(assetKey{}).(string)
	return pageHost, ok
}
