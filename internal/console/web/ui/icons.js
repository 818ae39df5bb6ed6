// Line icons on a grid of 16.
const paths = {
  overview: 'M2.5 13.5h11M4 11V8M8 11V3M12 11V6',
  approvals: 'M2.5 9l1.5-6h8l1.5 6v4h-11zM2.5 9h3l1 1.5h3l1-1.5h3',
  decisions: 'M8 1.8l5 2v4c0 3-2 5.2-5 6.4C5 13 3 10.8 3 7.8v-4zM6 8l1.5 1.5L10.2 6.5',
  sessions: 'M2.5 3h11v8H7l-3 2.5V11H2.5zM5.5 6h5M5.5 8.2h3',
  policies: 'M4 2h5.5L12.5 5v9H4zM9.5 2v3h3M6.2 8h4M6.2 10.8h4',
  stops: 'M5.7 2.5h4.6l3.2 3.2v4.6l-3.2 3.2H5.7l-3.2-3.2V5.7zM5.5 8h5',
  yes: 'M3.5 8.5l3 3 6-7',
  no: 'M4.5 4.5l7 7M11.5 4.5l-7 7',
  wait: 'M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11zM8 5v3.2l2 1.3',
  skip: 'M4.5 8h7',
  warning: 'M8 2.5l6 10.5H2zM8 6.5v3M8 11.3v.1',
  theme: 'M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11zM8 2.5v11M8 6l3-2.5M8 9l4.8-3.7M8 12l5.4-4',
  out: 'M6.5 2.5H3v11h3.5M7 8h6.5M11 5.5L13.5 8 11 10.5',
  download: 'M8 2.5v8M5 7.5l3 3 3-3M3 13.5h10',
  link: 'M6.5 9.5l3-3M7.5 4.5l1-1a2.8 2.8 0 0 1 4 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 0 1-4-4l1-1',
};

/** @typedef {keyof typeof paths} Icon */

/** @param {Icon} name */
export function icon(name) {
  const [svg, path] = ['svg', 'path'].map((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag));
  svg.setAttribute('viewBox', '0 0 16 16');
  svg.setAttribute('class', 'icon');
  svg.setAttribute('aria-hidden', 'true');
  path.setAttribute('d', paths[name]);
  svg.append(path);
  return svg;
}
