// Addresses within the console. They live in the fragment, so the server sees no name or filter in a URL.

/**
 * @param {(string | undefined)[]} path
 * @param {Record<string, string | number | undefined>} [query] empty values are left out
 */
export function href(path, query = {}) {
  const search = new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));
  return `#/${path.map((part) => encodeURIComponent(part ?? '')).join('/')}${search.size > 0 ? `?${search}` : ''}`;
}

/** Reads an address, by default the current one. The path of a damaged one matches no page. */
export function here(address = location.hash) {
  const [path, ...search] = address.replace(/^#\/?/, '').split('?');
  const query = new URLSearchParams(search.join('?'));
  try {
    return { path: path ? path.split('/').map(decodeURIComponent) : [], query };
  } catch {
    return { path: [''], query };
  }
}

/** Draws the page again. */
export const reload = () => dispatchEvent(new HashChangeEvent('hashchange'));

/** @param {string} address */
export function go(address) {
  if (location.hash === address) reload();
  else location.hash = address;
}
