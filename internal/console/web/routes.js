import { approvalPage } from './pages/approvals/approval.js';
import { approvalsPage } from './pages/approvals/list.js';
import { decisionPage } from './pages/decisions/decision.js';
import { decisionsPage } from './pages/decisions/list.js';
import { overviewPage } from './pages/overview/overview.js';
import { editPage } from './pages/policies/edit.js';
import { firstDecisionPage } from './pages/policies/first.js';
import { policiesPage } from './pages/policies/list.js';
import { revisionsPage } from './pages/policies/revisions.js';
import { startPage } from './pages/policies/start.js';
import { summaryPage } from './pages/policies/summary.js';
import { sessionsPage } from './pages/sessions/list.js';
import { sessionPage } from './pages/sessions/session.js';
import { stopsPage } from './pages/stops/stops.js';

/** @type {Record<string, Page>} `?` stands for any one part of the path */
const routes = {
  approvals: approvalsPage,
  'approvals/?': approvalPage,
  overview: overviewPage,
  decisions: decisionsPage,
  'decisions/?': decisionPage,
  sessions: sessionsPage,
  'sessions/?/?': sessionPage,
  policies: policiesPage,
  'policies/?': summaryPage,
  'policies/?/edit': editPage,
  'policies/?/revisions': revisionsPage,
  'policies/?/first': firstDecisionPage,
  start: startPage,
  stops: stopsPage,
};

/** @param {string[]} path */
export const sectionOf = ([first]) => (first === 'start' ? 'policies' : first);

/** @param {string[]} path */
export function route(path) {
  for (const [pattern, page] of Object.entries(routes)) {
    const parts = pattern.split('/');
    if (parts.length === path.length && parts.every((part, i) => part === '?' || part === path[i])) return { page, params: path.filter((_, i) => parts[i] === '?') };
  }
}
