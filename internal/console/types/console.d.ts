/** What an element may hold. A string is always text. */
type Child = Node | string | number | false | null | undefined | Child[];

/** What a page is given. */
interface Visit {
  /** The parts of the path that the route leaves open. */
  params: string[];
  query: URLSearchParams;
  /** It aborts when the user leaves the page. */
  signal: AbortSignal;
  /** Where the user was on it, if they are coming back. The page keeps it up to date. */
  place: Place;
}

/** How a page stood when the user left it. */
interface Place {
  scroll?: number;
  /** The link that they followed: its address, its place among those with that address, and its distance from the top of the window. */
  link?: { address: string; index: number; top: number };
  /** How many pages of its list were loaded. */
  pages?: number;
  /** A time just after the newest row of its list. */
  before?: string;
}

type Page = (visit: Visit) => Promise<Child>;
