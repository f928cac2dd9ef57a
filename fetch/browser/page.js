// This runs in every document before its own scripts, in a world that they cannot reach.
globalThis.botiquette ??= (() => {
  const searching = /search|such(e|en|begriff)|recherch|busca|búsqueda|cerca|zoek|pesquis|szukaj|sök|søk|søg|haku|поиск|検索|搜索|검색|looking for/i;
  const finding = /\b(find(en)?|look.?up|trouver)\b/i; // too common to go by, but as the route that a form takes
  const notGoods = /stores|dealer|order|registry|account|branch/i;
  const searchName = /^(q|s|k|query|keywords?|term|text|ntt)$/i;
  const somethingElse = /e-?mail|newsletter|subscri|password|log.?in|sign.?(in|up)|coupon|promo|voucher|gift.?card|\bzip|post(al)?.?code|locat(or|ion)|(find|search).(a.)?stores\b|find.a.store|track|order.?(no|num|id)|phone.?n|address|comment/i;
  const fields = 'input:not([type]), input[type=text i], input[type=search i], [role=searchbox]';

  let box; // the search box, once found
  let armed = false; // its form may be submitted
  let submitted; // the box's form, once Enter has fired its submit event
  const opened = new WeakSet();
  let shownBefore; // the fields that were visible when a toggle was last pressed

  // A form's handler may send it by fetch, so other forms' handlers never run. A form
  // without one is left to Go, which notes the address before it refuses it.
  addEventListener('submit', event => {
    if (armed && event.target === box.form) {
      submitted = box.form;
      return;
    }
    event.stopImmediatePropagation();
    if (document.readyState === 'loading') event.preventDefault();
  }, true);

  // Chromium stops parsing a page that begins to leave. If the navigation were then
  // refused, half a page would remain, so it is put off until the page is whole.
  let leave;
  globalThis.navigation?.addEventListener('navigate', event => {
    if (document.readyState !== 'loading' || !event.cancelable || event.destination.sameDocument || event.sourceElement) return;
    event.preventDefault();
    leave = event.navigationType === 'reload' ? () => location.reload() : () => location.replace(event.destination.url);
  });
  addEventListener('DOMContentLoaded', () => leave?.());

  const roots = (root = document) =>
    [root, ...[...root.querySelectorAll('*')].flatMap(e => e.shadowRoot ? roots(e.shadowRoot) : [])];
  const all = selector => roots().flatMap(root => [...root.querySelectorAll(selector)]);
  const words = (e, ...names) => e ? names.map(name => Element.prototype.getAttribute.call(e, name) ?? '').join(' ') : '';
  const visible = e => {
    const {width, height, right} = e.getBoundingClientRect();
    return e.checkVisibility({visibilityProperty: true}) && width > 3 && height > 3 && right > 0;
  };
  const focused = (root = document) => root.activeElement?.shadowRoot ? focused(root.activeElement.shadowRoot) : root.activeElement;

  // route returns where a form goes, which hidden fields may say as well as its action.
  const route = form => !form ? '' : [words(form, 'action').replace(/\/\/[^/]*/, ''),
    ...[...Element.prototype.querySelectorAll.call(form, '[type=hidden]')].map(e => e.value).filter(value => /^[\w/.-]{1,24}$/.test(value))].join(' ');
  const revealed = e => {
    const fresh = shownBefore ? all(fields).filter(field => visible(field) && !shownBefore.has(field)) : [];
    return fresh.length === 1 && fresh[0] === e;
  };

  // score is positive for a search box. Wrongly typing into another form is worse than finding none.
  const score = e => {
    const own = words(e, 'name', 'id', 'placeholder', 'aria-label', 'title', 'autocomplete') + (e.labels?.[0]?.textContent ?? '');
    const form = words(e.form, 'action', 'id', 'name', 'role', 'aria-label');
    if (e.disabled || somethingElse.test(own) && e.type !== 'search' || somethingElse.test(words(e, 'name', 'id') + form.replace(/\/\/[^/]*/, ''))) return 0;
    if (e.form && Element.prototype.querySelector.call(e.form, '[type=password], [type=email], [type=tel], [type=file], textarea')) return 0;
    const gets = (e.form?.getAttribute('method') ?? 'get').toLowerCase() === 'get';
    const goes = route(e.form);
    const marks = [
      e.type === 'search' || e.role === 'searchbox',
      searching.test(own + words(e, 'class')),
      gets && searchName.test(e.name ?? ''),
      gets && (searching.test(goes) || finding.test(goes)) && !somethingElse.test(goes) && !notGoods.test(goes) && e.form.querySelectorAll(fields).length === 1,
      gets && revealed(e),
      searching.test(form + words(e.form, 'class')) || e.closest('search, [role=search]'),
      searching.test(words(e.parentElement, 'id', 'class')) || searching.test(e.form?.querySelector('button, [type=submit]')?.outerHTML ?? ''),
    ].filter(Boolean).length;
    return marks && marks + (e.closest('header, nav, dialog') ? 1 : 0) + (e === focused() ? 3 : 0);
  };
  const boxes = () => all(fields).map(e => [e, score(e)]).filter(([, n]) => n > 0).sort((a, b) => b[1] - a[1]).map(([e]) => e);

  const label = e => words(e, 'aria-label', 'title', 'id', 'class', 'for', 'aria-controls', 'data-testid', 'value') +
    (e.textContent.length < 40 ? e.textContent : '') + words(e.querySelector('img, svg, use, i'), 'alt', 'class', 'href', 'aria-label');
  const isToggle = e => visible(e) && !opened.has(e) && !(e.form && e.type === 'submit' && visible(e.form.querySelector(fields) ?? e)) &&
    (searching.test(label(e).replace(/research/gi, '')) || /^\s*[🔍🔎]/u.test(e.textContent)) && !somethingElse.test(label(e));

  return {
    copy: () => ({
      url: location.href,
      title: String(document.title).toWellFormed(),
      html: !document.documentElement ? '' : ((document.doctype ? '<!doctype html>\n' : '') + (root => {
        if (!(root instanceof HTMLHtmlElement)) return root.outerHTML;
        return root.cloneNode().outerHTML.replace(/<\/html>$/, '') + root.getHTML({shadowRoots: roots().slice(1)}) + '</html>';
      })(document.documentElement)).toWellFormed(),
    }),

    // focusBox readies the best visible box for typing, and reports whether there is one.
    focusBox() {
      armed = false;
      submitted = undefined;
      for (box of boxes().filter(visible)) {
        box.focus();
        if (focused() !== box && score(focused() ?? box) > 0) box = focused(); // it opened the real one
        if (focused() === box && !box.readOnly) {
          box.select?.();
          return true;
        }
      }
      return false;
    },

    // openBox presses what may reveal a box: buttons before links, which cost a page.
    openBox() {
      const leaves = e => e.matches('a[href]') && !/^(#|javascript:|$)/.test(e.getAttribute('href'));
      const toggle = [
        ...all('button, summary, label, a, [role=button], [onclick], input[readonly], input[type=button]').filter(isToggle).sort((a, b) => leaves(a) - leaves(b)),
        ...all('[class*=search i], [id*=search i]').filter(e => isToggle(e) && getComputedStyle(e).cursor === 'pointer'),
      ][0];
      if (toggle) {
        opened.add(toggle);
        shownBefore = new Set(all(fields).filter(visible));
        toggle.click();
        return;
      }
      shownBefore = undefined; // what appears from now on is not the toggle's doing
      // The box may be meant for a narrower window, or lie under a consent dialog.
      for (const dialog of all('dialog:modal')) dialog.close();
      for (let e = boxes()[0]; e; e = e.parentElement) {
        if (getComputedStyle(e).display === 'none') e.style.setProperty('display', 'block', 'important');
        e.style.visibility = 'visible';
        e.inert = false;
      }
    },

    // arm lets the box's form be submitted, if the box still has the focus.
    arm() {
      if (focused() !== box && focused()?.matches(fields) && score(focused()) > 0) box = focused(); // it was drawn again
      box.form?.setAttribute('target', '_self');
      return armed = focused() === box;
    },

    // postForm submits the box's form without its script, and reports whether it did. A form
    // that does not say method=post is left alone: it may have no use but as the script's.
    postForm() {
      if (words(submitted, 'method').toLowerCase() !== 'post') return false;
      HTMLFormElement.prototype.submit.call(submitted);
      return true;
    },

    pressButton() {
      for (let e = box?.parentElement, up = 0; e && e !== document.body && up < 3; e = e.parentElement, up++) {
        const button = [...e.querySelectorAll('button, [type=submit], [type=button], [role=button]')].find(b =>
          visible(b) && !opened.has(b) && (b.form ?? box.form) === box.form && !/close|clear|reset|cancel|toggle|voice/i.test(label(b)) &&
          (searching.test(label(b)) || /^\s*(go|find|ok|[🔍🔎])\s*$/iu.test(b.textContent || b.value) || b.form && b.type === 'submit'));
        if (button) return button.click();
      }
    },
  };
})();
