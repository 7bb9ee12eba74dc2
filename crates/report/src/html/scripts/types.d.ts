// What data.rs writes. A number named for a kind of record is a place in the list of that kind.

export type Status = "covered" | "uncoverable" | "unknown" | "justified";
export type Cause =
  "solver" | "explosion" | "object-creation" | "environment" | "unsupported" | "budget";

export interface Data {
  notices: string[];
  instruction_kinds: string[];
  files: SourceFile[];
  units: Unit[];
  skipped: { name: string; reason: string }[];
  functions: FunctionOutline[];
  objectives: Objective[];
  tables: { conditions: string[]; rows: TruthRow[] }[];
  constants: (Place & { text: string; value: boolean })[];
  tests: Test[];
  faults: Fault[];
  blockers: Blocker[];
  trees: Tree[];
}

export interface TruthRow {
  values: (string | null)[];
  outcome: boolean | null;
  test: string | null;
}

export interface Place {
  file: number;
  line: number;
}

/** It has either a text or a notice. */
export interface SourceFile {
  name: string;
  text: string | null;
  notice: string | null;
}

export interface Unit {
  name: string;
  file: number;
  fingerprint: string;
  flags: string;
  linked: string[];
  tools: [string, string][];
  hashes: [string, string][];
  premises: { fingerprint: string; flags: string[]; entries: string[] } | null;
  test_command: string | null;
  faults_command: string | null;
  guesses: { owner: string; text: string }[];
  dropped: string[];
  timeline: { seconds: number; reached: number }[];
  stats: {
    runs: number;
    paths: number;
    solver_queries: number;
    smt_queries: number;
    seconds: number;
  };
}

export interface FunctionOutline {
  unit: number;
  name: string;
  line: number;
  metrics: { lines: number; cyclomatic_complexity: number; halstead_difficulty: number } | null;
}

export interface Objective extends Place {
  id: string;
  unit: number;
  criterion: string;
  function: string;
  column: number;
  text: string;
  status: Status;
  tests?: string[];
  on_fault_path?: boolean;
  replayed?: boolean;
  generated?: boolean;
  cause?: Cause;
  reason?: string;
  interpreted?: boolean;
  /** If the objective is covered, a test has overturned it. */
  proof?: Proof;
  justification?: { reason: string; author: string };
  pair?: { table: number; rows: number[] };
}

export interface Proof {
  reason: string;
  method: string;
  assumptions: string[];
  fault: string | null;
}

export interface TestMetrics {
  assertions: number;
  assertion_kinds: number;
  test_lines: number;
  test_constants: number;
}

export interface Test {
  unit: number;
  name: string;
  function: string;
  origin: "generated" | "replayed";
  white_box: boolean;
  reproducer: boolean;
  listing: { text: string; metrics: TestMetrics } | null;
}

export interface Fault extends Place {
  unit: number;
  kind: string;
  function: string;
  certain: boolean;
  test: string | null;
  source_line: string | null;
}

export interface Blocker extends Place {
  unit: number;
  function: string;
  text: string;
  cause: Cause;
  reason: string;
  evidence: string[];
  remedies: Remedy[];
  objectives: number[];
}

export interface Remedy {
  text: string;
  options: string;
  toml: string;
  drop_options: string[];
  drop_keys: string[];
}

export interface Tree {
  unit: number;
  function: string;
  file: number;
  bound: number;
  is_truncated: boolean;
  metrics: { branching_factor: number; height: number; leaves: number; diameter: number };
  nodes: TreeNode[];
}

export interface TreeNode {
  parent: number | null;
  elsewhere?: number;
  line: number;
  condition: string;
  runs: number;
  solver_calls: number;
  metrics: { length: number; variables: number; constants: number };
  instructions: number[];
  ending?: { outcome: string };
  end?: string;
  test?: string;
}

// The script's own.

export type Child = Node | string | number | null | undefined | false | Child[];

export interface View {
  element: HTMLElement;
  /** Follows the address, once the element is on the screen. False asks for a new view instead. */
  show?: (route: URLSearchParams) => boolean;
}
