# The apps that package shopify knows by name. docs/apps.md describes the format.
#
# Names and categories are model-labelled. "seen" says where the traces were
# seen: a file in a public repository, a public web page, or a public copy of a
# store's page. Add no trace that you have not seen.
version: 1
apps:

  # accounts
  - id: lantern
    name: Lantern
    category: accounts
    handles: [lantern]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]

  # advertising
  - id: adroll
    name: AdRoll
    category: advertising
    scripts: [adroll.com/shopify/]
    seen: ["github.com/hhursev/recipe-scrapers: tests/test_data/sizzlefish.com/sizzlefish_1.testhtml"]
  - id: criteo
    name: Criteo
    category: advertising
    handles: [criteo*]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]
  - id: facebook-instagram
    name: Facebook & Instagram
    category: advertising
    pixels: [2329312]
    seen: ["github.com/MKTECHNOTRONS/arabianpetals.com: index.html"]
  - id: google-youtube
    name: Google & YouTube
    category: advertising
    pixels: [1780363]
    seen: ["github.com/MKTECHNOTRONS/bogosplit.com: index.html"]
  - id: klickly
    name: Klickly
    category: advertising
    scripts: [klickly.com]
    seen: ["github.com/cakelord-1870/americanpillowcase.com: index.html"]
  - id: microsoft-channel
    name: Microsoft Channel
    category: advertising
    scripts: [bingshoppingtool-t2app-prod.trafficmanager.net]
    seen: ["github.com/hhursev/recipe-scrapers: tests/test_data/sizzlefish.com/sizzlefish_1.testhtml"]
  - id: mntn
    name: MNTN
    category: advertising
    handles: [mntn*]
    pixels: [27490025473]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]
  - id: pinterest
    name: Pinterest
    category: advertising
    pixels: [3009811]
    seen: ["github.com/MKTECHNOTRONS/posterchildprints.com: index.html"]
  - id: snapchat
    name: Snapchat Ads
    category: advertising
    pixels: [2556259]
    seen: ["github.com/MKTECHNOTRONS/arabianpetals.com: index.html"]
  - id: tiktok
    name: TikTok
    category: advertising
    pixels: [4383523]
    seen: ["github.com/MKTECHNOTRONS/saltyscales.com: index.html"]

  # affiliates
  - id: goaffpro
    name: GoAffPro
    category: affiliates
    scripts: [goaffpro.com]
    seen: ["github.com/MKTECHNOTRONS/solvasabeauty.com: index.html"]
  - id: impact-com
    name: impact.com
    category: affiliates
    handles: [impact-com]
    pixels: [3546795]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0234.html.gz"]
  - id: shareasale
    name: ShareASale
    category: affiliates
    scripts: [shareasale.com]
    pixels: [4929191]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0234.html.gz"]
  - id: shoutout
    name: ShoutOut
    category: affiliates
    scripts: [shoutout.global]
    seen: ["github.com/MKTECHNOTRONS/solvasabeauty.com: index.html"]
  - id: uppromote
    name: UpPromote
    category: affiliates
    handles: [uppromote*]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]

  # analytics
  - id: elevar
    name: Elevar
    category: analytics
    handles: [elevar*]
    pixels: [2509311]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]
  - id: lucky-orange
    name: Lucky Orange
    category: analytics
    scripts: [d10lpsik1i8c69.cloudfront.net]
    seen: ["github.com/cakelord-1870/americanpillowcase.com: index.html"]

  # back-in-stock
  - id: amp-back-in-stock
    name: Back in Stock by AMP
    category: back-in-stock
    scripts: [backinstock.org]
    seen: ["github.com/scrapinghub/product-extraction-benchmark: dataset/html/4d2ce26fa4b8c430ec4b49892af2fa8036ef4ff614fc8f9aa121df4b5e887d8b.html.gz"]

  # bundles
  - id: bundler
    name: Bundler
    category: bundles
    scripts: [cdn-bundler.nice-team.net]
    seen: ["github.com/Midecoder19/https-ignotec.com-: index.html"]

  # cart
  - id: minmaxify
    name: MinMaxify Order Limits
    category: cart
    handles: [minmaxify*]
    scripts: [minmaxify.com, shopifyorderlimits.s3.amazonaws.com]
    seen:
      - "github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"
      - "github.com/cakelord-1870/candyfunhouse.ca: index.html"
  - id: slide-cart
    name: Slide Cart by AMP
    category: cart
    scripts: [cdn.jsdelivr.net/gh/apphq/slidecart]
    seen: ["github.com/hhursev/recipe-scrapers: tests/test_data/sizzlefish.com/sizzlefish_1.testhtml"]

  # consent
  - id: consentmo
    name: Consentmo GDPR
    category: consent
    scripts: [gdprcdn.b-cdn.net, d1hcrjcdtouu7e.cloudfront.net]
    seen:
      - "github.com/Pr0sk/absticks.com: index.html"
      - "github.com/scrapinghub/product-extraction-benchmark: dataset/html/4d2ce26fa4b8c430ec4b49892af2fa8036ef4ff614fc8f9aa121df4b5e887d8b.html.gz"
  - id: pandectes
    name: Pandectes GDPR
    category: consent
    handles: [pandectes*]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0234.html.gz"]

  # content
  - id: html5-flipbook
    name: HTML5 Flipbook
    category: content
    scripts: [appdevelopergroup.co/apps/html5flipbook/]
    seen: ["github.com/scrapinghub/product-extraction-benchmark: dataset/html/4d2ce26fa4b8c430ec4b49892af2fa8036ef4ff614fc8f9aa121df4b5e887d8b.html.gz"]
  - id: inffuse
    name: Inffuse
    category: content
    scripts: [inffuse-platform.appspot.com]
    seen: ["github.com/2021BTech/debonairbrew: index.html"]
  - id: secomapp-banner-slider
    name: Secomapp Banner Slider
    category: content
    scripts: [cdn.secomapp.com/bannerslider/]
    seen: ["github.com/cakelord-1870/candyfunhouse.ca: index.html"]

  # discounts
  - id: govx
    name: GovX ID
    category: discounts
    scripts: [govx.com]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]
  - id: keepcart
    name: KeepCart
    category: discounts
    handles: [keepcart*]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]
  - id: monocle
    name: Monocle
    category: discounts
    scripts: [usemonocle.com]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]
  - id: qikify-bogo
    name: Qikify BOGO Free Gift
    category: discounts
    handles: [qikify-bogo-freegift]
    seen: ["github.com/MKTECHNOTRONS/posterchildprints.com: index.html"]
  - id: student-beans
    name: Student Beans (Beans iD)
    category: discounts
    handles: [beans-id-verification, student-beans*]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0234.html.gz"]
  - id: ultimate-special-offers
    name: Ultimate Special Offers
    category: discounts
    scripts: [pxucdn.com/apps/uso]
    seen: ["github.com/hhursev/recipe-scrapers: tests/test_data/rosannapansino.com/rosannapansino.testhtml"]

  # email-sms
  - id: attentive
    name: Attentive
    category: email-sms
    scripts: [attn.tv]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]
  - id: emotive
    name: Emotive
    category: email-sms
    handles: [emotive*]
    scripts: [emotivecdn.io]
    seen: ["github.com/hhursev/recipe-scrapers: tests/test_data/sizzlefish.com/sizzlefish_1.testhtml"]
  - id: klaviyo
    name: Klaviyo
    category: email-sms
    handles: [klaviyo*]
    scripts: [klaviyo.com]
    pixels: [123074]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]
  - id: mailchimp
    name: Mailchimp
    category: email-sms
    scripts: [chimpstatic.com]
    seen: ["github.com/MKTECHNOTRONS/bogosplit.com: index.html"]
  - id: postscript
    name: Postscript
    category: email-sms
    scripts: [postscript.io]
    pixels: [2328352]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]

  # forms
  - id: hulk-form-builder
    name: Hulk Form Builder
    category: forms
    handles: [hulk-form-builder]
    seen: ["github.com/MKTECHNOTRONS/bogosplit.com: index.html"]
  - id: powerful-form-builder
    name: Globo Powerful Form Builder
    category: forms
    handles: [powerful-form-builder]
    scripts: ["*/globo.formbuilder."]
    seen: ["github.com/pbj-cleaning-depot-group/businessinteriors-depot.ca: index.html"]

  # fraud
  - id: kount
    name: Kount
    category: fraud
    scripts: [kount.com]
    seen: ["github.com/TOjiambo/www.wholelattelove.com: index.html"]
  - id: nofraud
    name: NoFraud
    category: fraud
    scripts: [nofraud.com]
    pixels: [1380557]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]

  # gifts
  - id: giftship
    name: Giftship
    category: gifts
    scripts: [giftship.app]
    seen: ["github.com/MKTECHNOTRONS/arabianpetals.com: index.html"]

  # localisation
  - id: shopify-geolocation
    name: Shopify Geolocation
    category: localisation
    scripts: [geolocation-recommendations.shopifyapps.com]
    seen: ["github.com/Pr0sk/absticks.com: index.html"]
  - id: t-lab-translate
    name: T Lab AI Language Translate
    category: localisation
    handles: [t-lab-ai-language-translate, content-translation]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0234.html.gz"]

  # loyalty
  - id: smile-io
    name: Smile.io
    category: loyalty
    handles: [smile-io]
    scripts: [smile.io]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]
  - id: yotpo-loyalty
    name: Yotpo Loyalty & Rewards
    category: loyalty
    handles: [yotpo-loyalty*]
    scripts: [cdn-loyalty.yotpo.com]
    seen: ["github.com/hhursev/recipe-scrapers: tests/test_data/sizzlefish.com/sizzlefish_1.testhtml"]

  # marketplace
  - id: amazon-buy-now-button
    name: BNB Amazon Buy Now Button
    category: marketplace
    handles: [bnb-app*]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]
  - id: carro
    name: Carro
    category: marketplace
    scripts: [getcarro.com]
    seen: ["github.com/hhursev/recipe-scrapers: tests/test_data/sizzlefish.com/sizzlefish_1.testhtml"]
  - id: tipo-auction
    name: Tipo Product Auction
    category: marketplace
    handles: [tipo-product-auction]
    seen: ["github.com/Pr0sk/absticks.com: index.html"]
  - id: webkul-marketplace
    name: Webkul Multi Vendor Marketplace
    category: marketplace
    scripts: [sp-seller.webkul.com]
    seen: ["github.com/MKTECHNOTRONS/bogosplit.com: index.html"]

  # page-builder
  - id: pagefly
    name: PageFly
    category: page-builder
    handles: [pagefly*]
    seen: ["github.com/MKTECHNOTRONS/bogosplit.com: index.html"]
  - id: shogun
    name: Shogun
    category: page-builder
    scripts: [getshogun.com]
    seen: ["github.com/cakelord-1870/candyfunhouse.ca: index.html"]

  # payments
  - id: affirm
    name: Affirm
    category: payments
    scripts: ["*/affirm-init"]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]
  - id: afterpay
    name: Afterpay
    category: payments
    scripts: [afterpay.com]
    seen: ["github.com/MKTECHNOTRONS/saltyscales.com: index.html"]

  # popups
  - id: ecomsend
    name: EcomSend Popups
    category: popups
    handles: [ecomsend*]
    seen: ["github.com/MKTECHNOTRONS/bogosplit.com: index.html"]
  - id: privy
    name: Privy
    category: popups
    scripts: [privy.com]
    seen: ["github.com/MKTECHNOTRONS/saltyscales.com: index.html"]
  - id: wheelify
    name: Wheelify
    category: popups
    handles: [wheelify*]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0234.html.gz"]
  - id: wisepops
    name: Wisepops
    category: popups
    handles: [wisepops*]
    scripts: [wisepops.net, wisepops.com]
    pixels: [461977]
    seen: ["github.com/hhursev/recipe-scrapers: tests/test_data/sizzlefish.com/sizzlefish_1.testhtml"]
  - id: woohoo
    name: WooHoo
    category: popups
    scripts: [getwoohoo.com]
    seen: ["github.com/cakelord-1870/furnacefilterscanada.ca: index.html"]

  # print-on-demand
  - id: printful
    name: Printful
    category: print-on-demand
    scripts: [printful.com]
    pixels: [156624]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]

  # product-options
  - id: infinite-options
    name: Infinite Options by ShopPad
    category: product-options
    scripts: [d1liekpayvooaz.cloudfront.net/apps/customizery/]
    seen: ["github.com/2021BTech/debonairbrew: index.html"]
  - id: itoris-product-options
    name: ITORIS Dynamic Product Options
    category: product-options
    scripts: [node1.itoris.com/dpo/]
    seen: ["github.com/scrapinghub/product-extraction-benchmark: dataset/html/4d2ce26fa4b8c430ec4b49892af2fa8036ef4ff614fc8f9aa121df4b5e887d8b.html.gz"]
  - id: product-addons
    name: SpiceGems Product Add-Ons
    category: product-options
    handles: [product-addons]
    scripts: [cdnbspa.spicegems.com]
    seen: ["github.com/2021BTech/debonairbrew: index.html"]

  # protection
  - id: extend
    name: Extend
    category: protection
    scripts: [helloextend.com]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]

  # push
  - id: pushowl
    name: PushOwl (Brevo)
    category: push
    scripts: [pushowl.com, "*/pushowl-"]
    pixels: [1615517]
    seen:
      - "github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"
      - "github.com/scrapinghub/product-extraction-benchmark: dataset/html/4d2ce26fa4b8c430ec4b49892af2fa8036ef4ff614fc8f9aa121df4b5e887d8b.html.gz"

  # returns
  - id: loop-returns
    name: Loop Returns
    category: returns
    scripts: [cdn.jsdelivr.net/npm/@loophq/]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]
  - id: redo
    name: Redo
    category: returns
    handles: [redo]
    scripts: [getredo.com]
    pixels: [3426665]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]

  # reviews
  - id: bazaarvoice
    name: Bazaarvoice
    category: reviews
    scripts: [bazaarvoice.com]
    pixels: [1888040]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]
  - id: google-customer-reviews
    name: Easy Google Customer Reviews
    category: reviews
    scripts: [uw-egcr.s3.eu-west-2.amazonaws.com]
    seen: ["github.com/TOjiambo/www.wholelattelove.com: index.html"]
  - id: judge-me
    name: Judge.me
    category: reviews
    handles: [judge-me*]
    scripts: [judge.me]
    pixels: [683015]
    seen:
      - "github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0234.html.gz"
      - "github.com/cakelord-1870/candyfunhouse.ca: index.html"
  - id: loox
    name: Loox
    category: reviews
    scripts: [loox.io]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]
  - id: shopify-product-reviews
    name: Shopify Product Reviews
    category: reviews
    scripts: [productreviews.shopifycdn.com]
    seen: ["github.com/scrapinghub/product-extraction-benchmark: dataset/html/4d2ce26fa4b8c430ec4b49892af2fa8036ef4ff614fc8f9aa121df4b5e887d8b.html.gz"]
  - id: trustpilot
    name: Trustpilot
    category: reviews
    scripts: [trustpilot.com]
    seen: ["github.com/TOjiambo/www.wholelattelove.com: index.html"]
  - id: yotpo
    name: Yotpo
    category: reviews
    handles: [yotpo*]
    scripts: [yotpo.com]
    pixels: [70132]
    seen: ["github.com/TOjiambo/www.wholelattelove.com: index.html"]

  # search
  - id: algolia
    name: Algolia
    category: search
    scripts: ["*/algolia_"]
    seen: ["github.com/TOjiambo/www.wholelattelove.com: index.html"]
  - id: klevu
    name: Klevu
    category: search
    scripts: [klevu.com]
    seen: ["github.com/cakelord-1870/candyfunhouse.ca: index.html"]
  - id: searchanise
    name: Searchanise
    category: search
    scripts: [searchanise.com, searchserverapi.com, searchanise-ef84.kxcdn.com]
    seen:
      - "github.com/hhursev/recipe-scrapers: tests/test_data/sizzlefish.com/sizzlefish_1.testhtml"
      - "github.com/scrapinghub/product-extraction-benchmark: dataset/html/4d2ce26fa4b8c430ec4b49892af2fa8036ef4ff614fc8f9aa121df4b5e887d8b.html.gz"

  # seo
  - id: avada-seo
    name: Avada SEO Suite
    category: seo
    handles: [avada-seo*]
    scripts: [seo.apps.avada.io, cdn1.avada.io/flying-pages/]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0234.html.gz"]
  - id: easy-redirects
    name: Easy Redirects
    category: seo
    scripts: [easy-redirects.s3-eu-west-1.amazonaws.com]
    seen: ["github.com/cakelord-1870/candyfunhouse.ca: index.html"]
  - id: seo-image-compression
    name: SEO Image Compression
    category: seo
    handles: [seo-image-compression]
    seen: ["github.com/hhursev/recipe-scrapers: tests/test_data/sizzlefish.com/sizzlefish_1.testhtml"]
  - id: smart-seo
    name: Smart SEO
    category: seo
    handles: [smartseo]
    scripts: [shopify-script-tags.s3.eu-west-1.amazonaws.com/smartseo/]
    seen: ["github.com/2021BTech/debonairbrew: index.html"]
  - id: verge-json-ld
    name: Verge JSON-LD
    category: seo
    scripts: [s3.amazonaws.com/verge-shopify/]
    seen: ["github.com/cakelord-1870/candyfunhouse.ca: index.html"]
  - id: webrex-seo
    name: Webrex SEO Optimizer
    category: seo
    handles: [webrex-seo*]
    seen: ["github.com/Midecoder19/https-ignotec.com-: index.html"]

  # shipping
  - id: order-lookup-w3
    name: W3 Apps Order Lookup
    category: shipping
    scripts: [orderstatus.w3apps.co]
    seen: ["github.com/scrapinghub/product-extraction-benchmark: dataset/html/4d2ce26fa4b8c430ec4b49892af2fa8036ef4ff614fc8f9aa121df4b5e887d8b.html.gz"]
  - id: secomapp-store-pickup
    name: Secomapp Store Pickup
    category: shipping
    scripts: ["*/sca.storepickup"]
    seen: ["github.com/scrapinghub/product-extraction-benchmark: dataset/html/4d2ce26fa4b8c430ec4b49892af2fa8036ef4ff614fc8f9aa121df4b5e887d8b.html.gz"]

  # social
  - id: instafeed
    name: Instafeed by Mintt
    category: social
    scripts: [nfcube.com]
    seen: ["github.com/hhursev/recipe-scrapers: tests/test_data/rosannapansino.com/rosannapansino.testhtml"]
  - id: zegsu-instagenie
    name: Zegsu Instagenie
    category: social
    scripts: [zegsu.com/shopify/instagenie/]
    seen: ["github.com/MKTECHNOTRONS/solvasabeauty.com: index.html"]

  # subscriptions
  - id: ordergroove
    name: Ordergroove
    category: subscriptions
    scripts: [ordergroove.com]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]
  - id: recharge
    name: Recharge
    category: subscriptions
    scripts: [rechargecdn.com, rechargeassets-bootstrapheroes-rechargeapps.netdna-ssl.com]
    pixels: [294517]
    seen:
      - "github.com/TOjiambo/www.wholelattelove.com: index.html"
      - "github.com/cakelord-1870/candyfunhouse.ca: index.html"
  - id: subi
    name: Subi Subscriptions
    category: subscriptions
    scripts: [subi.co]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]

  # support
  - id: gorgias
    name: Gorgias
    category: support
    scripts: [gorgias.chat]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]
  - id: livechat
    name: LiveChat
    category: support
    scripts: [livechatinc.com]
    pixels: [1806141]
    seen: ["github.com/TOjiambo/www.wholelattelove.com: index.html"]
  - id: reamaze
    name: Re:amaze
    category: support
    handles: [reamaze*]
    scripts: [reamaze.com]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]
  - id: remark
    name: Remark
    category: support
    scripts: [withremark.com]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/2897.html.gz"]
  - id: shopify-inbox
    name: Shopify Inbox
    category: support
    handles: [inbox]
    seen: ["github.com/KyleFM-dev/meatshed: index.html"]
  - id: tidio
    name: Tidio
    category: support
    scripts: [tidio.co]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0234.html.gz"]
  - id: whatsapp-button
    name: WhatsApp Button
    category: support
    handles: [whatsapp-button]
    seen: ["github.com/MKTECHNOTRONS/arabianpetals.com: index.html"]

  # upsell
  - id: bold-brain
    name: Bold Brain
    category: upsell
    scripts: [brain-assets.boldapps.net]
    seen: ["github.com/cakelord-1870/candyfunhouse.ca: index.html"]
  - id: bold-motivator
    name: Bold Sales Motivator
    category: upsell
    scripts: [motivate.boldapps.net]
    seen: ["github.com/cakelord-1870/candyfunhouse.ca: index.html"]
  - id: bold-upsell
    name: Bold Upsell
    category: upsell
    scripts: [upsells.boldapps.net]
    seen: ["github.com/cakelord-1870/candyfunhouse.ca: index.html"]
  - id: cross-sell
    name: Cross Sell
    category: upsell
    scripts: [csell.co]
    seen: ["github.com/scrapinghub/product-extraction-benchmark: dataset/html/4d2ce26fa4b8c430ec4b49892af2fa8036ef4ff614fc8f9aa121df4b5e887d8b.html.gz"]
  - id: rebuy
    name: Rebuy
    category: upsell
    handles: [rebuy*]
    scripts: [rebuyengine.com]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]

  # video
  - id: firework
    name: Firework
    category: video
    handles: [firework*]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0234.html.gz"]
  - id: tolstoy
    name: Tolstoy
    category: video
    handles: [tolstoy*]
    scripts: [gotolstoy.com]
    seen: ["github.com/MKTECHNOTRONS/solvasabeauty.com: index.html"]

  # wholesale
  - id: easylockdown
    name: EasyLockdown
    category: wholesale
    handles: [easylockdown]
    seen: ["github.com/Murrough-Foley/web-content-extraction-benchmark: dev/html/0583.html.gz"]
