// The shapes that the server sends. engine/record/steps.py and engine/record/spec.py define them.

interface TreeNode {
  id: number;
  parent: number | null;
  action: string | null;
  state: string | null;
  depth: number;
  status: string;
  value: number | null;
  visits: number;
  g: number | null;
  h: number | null;
  reward: number | null;
  unparsed: boolean;
  imagined: boolean;
  place: [number, number] | null;
  sources: number[] | null;
  fields: Record<string, string> | null;
  /** Worked out here: its parent or, for a nested search's root, the node it began from. */
  above: number | null;
  /** Worked out here: the root of the innermost nested search that it is part of. */
  nestedRoot: number | null;
}

type Patch = Partial<TreeNode> & { id: number };
type Cell = number | string | null;

interface Heuristic {
  id: string;
  description: string;
  code: string;
  author?: string;
  generation?: number;
  node?: number;
}

interface Fault {
  error: string;
  line?: number;
}

type Distribution = Record<string, number>;

interface Belief {
  target: string;
  distribution: Distribution;
  node: number;
  hypotheses?: string[];
  found?: boolean;
}

interface Candidate {
  node: number;
  type: string;
  belief: number;
  gain?: number;
  foresights?: { node: number; things: string[]; share: number; entropy: number }[];
}

interface Look {
  type: string;
  place: string;
  things: string[];
  hit: boolean;
  alignment?: number;
}

interface Frame {
  step: number;
  checks: number;
  entropy: number;
  place: string | null;
  on_truth: number;
  posterior: Distribution | null;
  posterior_entropy: number | null;
  divergence: number | null;
  confident_error: boolean;
}

type Area = [name: string, x: number, y: number, width: number, height: number];

/** What engine/analysis/align_while_search/belief_quality.py says of a run. */
interface Survey {
  label: string;
  frames: Frame[];
  route: { step: number; position: [number, number]; seen: Record<string, string[]> }[];
  plan: [width: number, height: number, rooms: Area[], places: Area[]] | null;
  types: Record<string, string[]>;
}

type StepEvent =
  | { kind: "population"; nodes: number[]; weights: number[]; copies: number[] }
  | { kind: "open"; root: number; title: string }
  | { kind: "close"; root: number; answer?: number };

interface Step {
  change: { phase: string; focus?: number[]; patches?: Patch[]; calls?: number[]; unparsed?: number[]; heuristics?: Heuristic[]; belief?: Belief; candidates?: Candidate[]; look?: Look; events?: StepEvent[]; fields?: Record<number, Record<string, string>> };
  why: {
    sentence: string;
    columns?: string[];
    rows?: [node: number | null, label: string, cells: Cell[], chosen: boolean][];
    tie?: boolean;
    rule?: string;
    feedback?: boolean;
    readings?: string[];
    line?: number;
    round?: number;
    faults?: Record<string, Fault>;
  };
}

interface Display {
  task_title: string;
  method_title: string;
  caption: string;
  label: string;
  value_name: string | null;
  lower_is_better: boolean;
  order: string;
  round_name: string;
  round_phase: string;
  pseudocode: string[];
  traits: ("backs-up" | "graph-search" | "beam" | "whole-plans" | "thinking" | "no-search" | "ranks-by-h" | "named-bfs" | "named-dfs")[];
  answers?: boolean;
  evolution?: boolean;
  beliefs?: boolean;
  fixed?: boolean;
  edits_steps?: boolean;
  origin?: string;
  lacks?: string[];
  inferred?: boolean;
  /** Set if the steps are paragraphs with LaTeX. */
  question?: string | null;
}

/** Text, or an element that viz/html/mathml.py allows. */
type Piece = string | [tag: string, attributes: Record<string, string>, ...children: Piece[]];

interface Summary {
  id: string;
  name: string;
  notes: string;
  model: string;
  simulated: boolean;
  status: string;
  message: string;
  steps: number;
  calls: number;
  tokens: number;
  unparsed: number;
  unparsed_share: number;
  fork_step: number | null;
  cost: number | null;
  settings: Record<string, unknown>;
}

interface Board {
  rows: string[];
  start: [number, number];
  goal: [number, number];
}

interface Setting {
  display: Display;
  board: Board | null;
  family: string;
  bookmarks: Bookmark[];
  read_only: boolean;
}

interface Bookmark {
  step: number;
  caption: string;
  node: number | null;
}

/** A deviation from the textbook, or another step at which a lesson stops. */
interface Flag {
  step: number;
  node: number | null;
  kind: string;
  title: string;
  sentence: string;
}

/** What pages/lessons.py sends. Its texts are HTML that viz/html/prose.py made. */
interface LessonWords {
  opening: string;
  question: string;
  choices: [html: string, right: boolean][];
  takeaway: string;
  real: string;
  evidence: string;
}

interface LessonData {
  name: string;
  title: string;
  number: number;
  previous: string | null;
  next: string | null;
  /** By position of the dial. */
  words: Record<string, LessonWords>;
  dial: { name: string; values: string[] } | null;
  effect: string | null;
  measure: "solved" | "cost" | "calls" | "expanded";
  view: string;
  version: string;
}

interface OpenedLesson {
  position: string;
  seed: number;
  runs: { id: string; name: string; playable: boolean }[];
  stops: Flag[];
  shows: boolean | null;
  varies: boolean;
  /** It names a simulated model, but asks it nothing at this position. */
  idle: boolean;
  faults: string;
}

interface Frequency {
  done: boolean;
  problem: string;
  rows: { dial: string; seeds: number; shown: number; low: number; high: number; runs: Record<string, number | null>[] }[];
}

interface Progress {
  run: Summary;
  working: boolean;
  caught_up?: number | null;
  /** Changes each time that the run waits for a person's reply; empty while it does not. */
  turn?: string;
  steps: Step[];
}

interface Call {
  id: string;
  step: number;
  node: string | null;
  role: string;
  model: string;
  prompt: string | null;
  reply: string;
  source: string;
  finish_reason: string | null;
  reasoning: string | null;
  params?: Record<string, unknown>;
  prompt_tokens: number;
  reply_tokens: number;
  seconds: number;
  retries: number;
  notes: string[];
}

/** What every view is given each time it draws. */
interface Scene {
  timeline: import("./timeline.js").Timeline;
  source: Pick<import("./source.js").Source, keyof import("./source.js").Source>;
  display: Display;
  board: Board | null;
  run: Summary;
  selected: TreeNode | null;
  /** 0 for the worst value in the tree, 1 for the best; null for none, and in a nested search. */
  rank: (node: TreeNode) => number | null;
  theme: import("./theme.js").Theme;
  /** A node's truth at the cursor, while the overlay is on. */
  markOf?: (node: TreeNode) => string | null;
  /** A colour that takes the place of the value's. */
  paint?: (node: TreeNode) => string;
  /** The colour of a ring round the node, if it is to have one. */
  ring?: (node: TreeNode) => string | undefined;
  /** Which nodes to show first where not all fit, if not the best valued. */
  interest?: (node: TreeNode) => number;
}

/** Each node's mark at the end, and the mark that some have until their wrong state arrives. */
interface TruthMarks {
  truth: (string | null)[];
  early_truth: Record<number, { until: number; mark: string | null }>;
}

/** What to bring into view: a call, if not the node, and a text in it. */
interface Sought {
  call: string | null;
  in: "state" | "prompt" | "reply";
  text?: string;
}

type Hit = [step: number, node: number | null, reason: string];

/** One thing drawn in the tree: a node, or a stub that stands for folded nodes. */
interface Item {
  key: string;
  node: TreeNode;
  stub?: { text: string; earlier: boolean };
  parent: Item | null;
  children: Item[];
  column: number;
  row: number;
}

interface Point {
  x: number;
  y: number;
}

declare const vis: any;

/** What each panel of the belief board draws. */
interface BeliefView {
  survey: Survey;
  held: { frame: Frame; belief: Belief }[];
  now?: { frame: Frame; belief: Belief };
  cursor: number;
  reveal: boolean;
}

/** An entry of searchlens/glossary.toml. */
interface Term {
  name: string;
  means: string;
  also: string[];
}

type Timeline = import("./timeline.js").Timeline;

/** A node that a student may choose. */
interface Contender {
  id: number;
  label: string;
  /** Larger is better, compared from the left. */
  merit: number[];
  cells: (number | null)[];
  /** Its figures in words, such as "f = 2 + 3 = 5". */
  has: string;
}

/** A question about the nodes that a step took: expanded, kept or selected. */
interface Choice {
  kind: "expand" | "prune" | "descend" | "threshold";
  step: number;
  /** Such as "the lowest f". */
  best: string;
  columns: string[];
  options: Contender[];
  taken: number[];
  /** In place of the usual ones. */
  words?: { asks?: string; hint: string; why: string };
}

/** A question about a node's new Q. `visits` counts the new one. */
interface Backup {
  kind: "backup";
  step: number;
  rule: "mean" | "max";
  node: number;
  label: string;
  before: number;
  reward: number;
  visits: number;
  after: number;
}

type Question = Choice | Backup;

interface Verdict {
  right: boolean;
  why: string;
}

/** Where a lesson gets its runs and charts from: the app's server, or an exported file. */
interface LessonSource {
  open(wanted: { dial?: string; seed?: number; input?: string | null }): Promise<OpenedLesson>;
  frequency(input: string): Promise<Frequency>;
  run(id: string): Scene["source"];
}
