// Puts a user who comes back to a page where they were: by Back, by a reload, or by the link at the top of a record.
import { here, href } from './address.js';
import { workInTab } from './work.js';

const mostPlaces = 50;

history.scrollRestoration = 'manual';

/** @returns {Map<string, Place>} by address, the latest last */
const places = () => new Map(workInTab.get('places'));

/** @type {{address: string, place: Place, main: HTMLElement} | undefined} the page on the screen */
let shown;
/** The address of a link back that has just been followed. */
let returningTo = '';

/** @param {HTMLElement} main @param {string} address */
const linksTo = (main, address) => [...main.querySelectorAll('a')].filter((a) => a.getAttribute('href') === address);

addEventListener('click', ({ target }) => {
  const link = target instanceof Element && target.closest('a');
  if (!link || !shown?.main.contains(link)) return;
  const address = link.getAttribute('href') ?? '';
  returningTo = link.classList.contains('returns') ? address : '';
  shown.place.link = { address, index: linksTo(shown.main, address).indexOf(link), top: link.getBoundingClientRect().top };
});

function leave() {
  if (!shown?.main.isConnected) return;
  const others = [...places()].filter(([address]) => address !== shown?.address);
  workInTab.set('places', [...others, [shown.address, { ...shown.place, scroll: scrollY }]].slice(-mostPlaces));
}

addEventListener('pagehide', leave);

/** Notes the place on the page that is being left, and returns that of the current address. @returns {Place} */
export function movePlace() {
  leave();
  const isReturn = history.state?.isSeen || location.hash === returningTo;
  history.replaceState({ isSeen: true }, '');
  returningTo = '';
  const place = (isReturn && places().get(location.hash)) || {};
  const isRefresh = !shown?.main.isConnected || shown.address === location.hash;
  return isRefresh ? { scroll: place.scroll, pages: place.pages } : place;
}

/**
 * Scrolls a page that has just been drawn. Returns the link by which the user left it, if that is still there.
 * @param {Place} place
 * @param {HTMLElement} main
 */
export function takePlace(place, main) {
  const { link: followed } = place;
  const link = followed && linksTo(main, followed.address)[followed.index];
  scrollTo(0, place.scroll ?? 0);
  if (link) scrollBy(0, link.getBoundingClientRect().top - followed.top);
  place.link = undefined;
  shown = { address: location.hash, place, main };
  return link;
}

/** The address of a section's list, with the filters that it last had. @param {string} section */
export function lastList(section) {
  const isList = (/** @type {string} */ address) => here(address).path.join('/') === section;
  return [...places().keys()].findLast(isList) ?? href([section]);
}

/**
 * Ends a list of the log where it ended when the user left it, so that newer rows do not push theirs away.
 * @template {{start_time?: string, end_time?: string}} Filter
 * @param {Filter} times
 * @param {Place} place
 */
export function asLeft(times, { before }) {
  const holds = before && !times.end_time && !(Date.parse(times.start_time ?? '') > Date.parse(before));
  return holds ? { ...times, end_time: before } : times;
}

/** @param {Place} place @param {string | undefined} time that of a list's first row */
export function noteNewest(place, time) {
  place.before ??= time && new Date(Date.parse(time) + 1).toISOString();
}
