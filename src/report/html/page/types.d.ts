// The data that html.c puts in the page, and what the page uses of the flame graph's libraries.

/** Retiring, Front-End, Bad Speculation and Back-End in ten-thousandths, then Fetch Latency and Memory Bound. */
type Shares = [number, number, number, number, number | null, number | null];

interface Figures {
  /** Its part of the run. */
  weight: number | null;
  shares: Shares;
  /** The index of its bottleneck among the shares. */
  stall: number | null;
  /** What to say where it has none. */
  verdict: string;
}

interface Finding {
  rule: string;
  stall: number | null;
  line: number;
  file?: string;
  why: string;
  fix: string;
  assumes: string;
  evidence: string;
  gain: string;
  /** The part of a run that it saves. */
  saved: number | null;
}

/** Its number, its part of the run or else of its function, its shares, and whether the kernel has most of it. */
type LineCost = [number, number | null, Shares?, boolean?];

/** One that only the calls or the assembly know has just the first four. */
interface PageFunction {
  label: string;
  name: string;
  file: string;
  line: number;
  own?: Figures;
  inclusive?: Figures;
  measured?: Figures & { origin: string };
  interval?: [number, number][];
  origin?: string;
  doubt?: string;
  limit?: string;
  findings?: Finding[];
  lines?: LineCost[];
  source?: { now: number; lines: string[] };
  noSource?: string;
  /** From a line, to a line, and whether there is a choice. */
  flow?: [number, number, number][];
}

type Columns<Keys extends string, Nullable extends string = never> = Record<Keys, number[]> &
  Record<Nullable, (number | null)[]>;
type CostKey = "cycles" | "kernel_cycles" | "retiring" | "fetch_latency" | "fetch_bandwidth" | "bad_speculation" | "memory" | "core";
type Stacks = Columns<CostKey | "function" | "inlined" | "estimated", "parent" | "calls">;

interface DiffSide {
  shares: Record<string, number>;
  cycles: number | null;
}

interface FunctionDiff {
  name: string;
  file: string;
  line: number;
  before: DiffSide | null;
  after: DiffSide | null;
  verdict: string;
  change?: { value: number; named: boolean };
  /** The words of the text report. */
  outcome: string;
  size: string;
  fields: [string, string][];
}

interface RunWarning {
  message: string;
  unfit: boolean;
}

interface DataCost {
  kind: string;
  name: string;
  file: string;
  line: number;
  count: number;
  size: number;
  weight: number;
  line_use?: number;
  layout?: string;
  fields: { name: string; offset: number; size: number; weight: number }[];
}

interface RunOutline {
  command?: string;
  total?: Figures & { cycles: number; kernelCycles: number };
}

interface PageData extends RunOutline {
  kind: "run" | "import" | "forecast" | "explanation";
  functions: PageFunction[];
  notes: string[];
  warnings: RunWarning[];
  skipped: { file: string; name: string | null; reason: string }[];
  data: DataCost[];
  thresholds: number[];
  hasFacts: boolean;
  hidesSource: boolean;
  opening: { by: string; function?: number; level2: boolean; inclusive: boolean; fullNames: boolean };
  /** In these two, `functions` has the index in the page's of each that they name. */
  calls?: {
    functions: number[];
    stacks: Stacks;
    arcs: Columns<CostKey | "caller" | "line" | "callee" | "inlined" | "rough", "count">;
  };
  assembly?: {
    functions: number[];
    scopes: Columns<"function" | "line", "outer">;
    instructions: Columns<
      CostKey | "address" | "size" | "scope" | "line" | "executions" | "loop_depth",
      "mispredicts" | "l1_misses" | "l3_misses" | "loop_entries"
    > & { text: string[] };
  };
  comparison?: {
    total?: FunctionDiff;
    functions: FunctionDiff[];
    warnings: RunWarning[];
    workloads: { run: string; verdict: string; size: string }[];
    method: string;
    oldName: string;
    newName: string;
    old: RunOutline & { calls?: { functions: { name: string }[]; stacks: Stacks } };
  };
}

type Child = Node | string | null | undefined | false;

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child | Child[];
  /** What it sorts by: numbers falling, and texts rising. */
  key?: (row: Row) => number | string;
  /** "name" takes the room that is left; "text" is not a figure; "wide" is left out on a phone. */
  classes?: string;
  /** The share whose colour it has. */
  share?: number;
}

interface Frame {
  name: string;
  value: number;
  /** Its index among the stacks, or -1 for the whole run. */
  stack: number;
  children: Frame[];
}

interface FlameChart {
  width(pixels: number): this;
  cellHeight(pixels: number): this;
  inverted(on: boolean): this;
  transitionDuration(milliseconds: number): this;
  setColorMapper(colour: (node: { data: Frame }) => string): this;
  setLabelHandler(label: (node: { data: Frame }) => string): this;
  onClick(handler: (node: { data: Frame }) => void): this;
  onHover(handler: (node: { data: Frame }) => void): this;
}

interface D3Selection {
  datum(): { data: Frame };
  datum(root: Frame): this;
  call(chart: FlameChart): this;
  select(selector: string): this;
  interrupt(): this;
  attr(name: string, value: string | null): this;
}

declare const flamegraph: { default(): FlameChart };
declare const d3: {
  select(element: Element): D3Selection;
};
