/** What an element may hold. A string is always text. */
type Child = Node | string | number | false | null | undefined | Child[];

/** What a page is given. */
interface Visit {
  /** The parts of the path that the route leaves open. */
  params: string[];
  query: URLSearchParams;
  /** It aborts when the user leaves the page. */
  signal: AbortSignal;
}

type Page = (visit: Visit) => Promise<Child>;
