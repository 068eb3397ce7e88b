// What the page reads of the API's answers. This file is for the type checker, and is not served.

export type Child = Node | string | false | null | undefined;
export type Scope = "STAGE" | "SESSION" | "PROJECT" | "GLOBAL";

export interface Request {
  id: string;
  at: string;
  sessionId: string;
  stageId: string | null;
  projectId: string | null;
  toolName: string;
  tier: string;
  input: Record<string, unknown>;
  grants: string[];
  grantable: boolean;
  narrowGrants: string[];
  lapseSeconds?: number;
  description: [string, string][];
  argumentCount: number;
  diff?: Diff;
  cautions: string[];
}

export interface Diff {
  lines: DiffLine[];
}

export interface DiffLine {
  kind: "heading" | "kept" | "removed" | "added";
  text: string;
}

export interface Artifact {
  name: string;
  bytes: number;
  sha256: string;
}

export type Choice = { decision: "approve"; grant?: Scope; narrow?: boolean } | { decision: "reject"; reason: string };

export interface Grant {
  id: string;
  scope: Scope;
  toolName: string;
  permittedTiers: string[];
  effect: string;
  projectId?: string;
  sessionId?: string;
  stageId?: string;
  command?: string[];
  exact?: boolean;
  except?: string[];
  form?: string;
  folders?: string[];
  unsandboxed?: boolean;
  domain?: string;
  when?: string;
  path?: string;
  expiresAt?: string;
  grantedBy?: string;
  note?: string;
}

export interface RuleRecord extends Grant {
  grantedAt: string;
  revokedAt: string | null;
  revokedBy: string | null;
}

export interface Entry {
  session: string;
  seq: number;
  at: string;
  actor: string | null;
  project: string | null;
  tool: string;
  subject: string;
  call: string | null;
  outcome: string;
  approver: string | null;
  reason: string | null;
  rules: RuleRecord[];
}

export interface Session {
  id: string;
  events: number;
  startedAt: string;
  updatedAt: string;
  completed: boolean;
}

export interface Caller {
  role: "agent" | "approver" | "operator";
  /** A shared token has none. */
  name: string | null;
}

export interface StoredEvent extends Record<string, unknown> {
  type: string;
  seq: number;
  at: string;
  actor?: string;
}

export interface Anchor {
  source: string;
  text: string;
  quote: string;
  evidence: string;
  page?: number;
  line?: number;
  corroborated?: boolean;
  fresh?: boolean;
}

export interface Field {
  name: string;
  value: string;
  anchor?: Anchor;
  rule?: string;
}

export interface Table {
  title: string;
  columns: { name: string; kind: string }[];
  rows: string[][];
  footer?: string[];
}

export interface Picture {
  title: string;
  url: string;
  size: [number, number];
  marks: { label: string; bounds: [number, number, number, number]; isSound: boolean }[];
}

export interface Card {
  report: {
    gate: string;
    verdict: string;
    /** That of its messages. It is not the page's if the check could not be replayed. */
    lang: string;
    error?: string;
    findings: { rule: string; severity: string; message: string; acknowledged?: string }[];
    counts: Record<string, number>;
    summary: { fields?: Field[] };
    highlights?: { label: string; value: string }[];
    tables?: Table[];
  };
  pictures: Picture[];
}

export interface Atom {
  name: string;
  level: string;
  next: string | null;
  reversible: boolean;
  streak: number;
  missing: { message: string; command: string }[];
  holds: string[];
  warnings: string[];
  history: { level: string; at: string; cause: string }[];
  incidents: { at: string; cause: string }[];
}

export interface Watched {
  name: string;
  state: string;
  every: string | null;
  lastAt: string | null;
  dueAt: string | null;
}

export interface Loop extends Watched {
  deadLetters: { count: number; oldest?: string } | null;
  recent: { at: string; failed: boolean; note?: string; items?: number }[];
}

export interface Duty extends Watched {
  session: string | null;
  note: string | null;
}

export interface Digest {
  green: boolean;
  problems: { kind: string; subject: string | null; message: string }[];
  /** The first says what was looked at. */
  notes: string[];
}

/** A series for each figure, with a value for each week. Money is a decimal string. */
export type Figures = Record<string, (number | string | null)[]>;

export interface Review {
  week: string;
  complete: boolean;
  weeks: string[];
  series: Figures;
  atoms: Record<string, Figures>;
  costMoreThanSaved: string[];
}

export interface MarkedValue {
  label: string;
  text: string;
  note: string | null;
  sourcing: "anchored" | "unsourced" | "notFound" | "unworded";
  source: string | null;
}

export interface ValueGroup {
  title: string | null;
  values: MarkedValue[];
}

export interface WordedOperation {
  heading: string;
  written: string;
  groups: ValueGroup[];
}

export interface WordedDraft {
  name: string;
  sha256: string;
  notes: string[];
  operations: WordedOperation[];
}

export interface CardCheck {
  title: string;
  gate: string;
  seq: number;
  verdict: string;
  note: string;
  cautions: string[];
}

export interface ApprovalCard {
  drafts: WordedDraft[];
  checks: CardCheck[];
  cautions: string[];
  hasFailedCheck: boolean;
}
