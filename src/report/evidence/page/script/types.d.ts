// The data that `data.rs` writes, and what the script adds to it.

interface Data {
  keys: { reasons: Reason[]; rules: Rule[] };
  sources: Source[];
  /** For how many sentences of whole files the page has room. */
  whole: number;
  files: FileView[];
}

interface Reason {
  key: string;
  status: string;
  text: string;
}

/** A rename, a waiver or an exclusion. */
interface Rule {
  key: string;
  words: string;
  reason: string;
}

/** An upstream on a known forge. The address of a line is `before`, a path, `after` and a number. */
interface Source {
  folder: string;
  before: string;
  after: string;
}

interface FileView {
  path: string;
  upstream: string | null;
  disposition: string;
  counts: Counts;
  /** The exclusion that keeps it out. */
  rule?: number;
  abridged?: boolean;
  /** The bar of the first chart that lists it by name. */
  bar?: string;
  markings: Marking[];
  text: Block[];
}

type Counts = [verbatim: number, renamed: number, reworded: number, altered: number, dropped: number, added: number];

/** A finding or, with no id, a renamed sentence. */
interface Marking {
  kind: string;
  line: number;
  /** Its line upstream. */
  from?: number;
  /** Its file upstream, where that is not the one of its view. */
  upstream?: string;
  rules?: number[];
  id?: string;
  passage?: string;
  reason?: number;
  urgency?: number;
  flags?: string[];
  notes?: string[];
  refs?: string;
  diff?: string;
}

/** A marking, with where it stands. */
interface Placed {
  marking: Marking;
  file: FileView;
  /** The index of its block, and that of its line there. */
  at: number;
  line: number;
  /** What it is read together with. */
  passage: string;
  reason: Reason | undefined;
}

/** How many of its sentences are carried, and its lines. With no lines, it is left out of the page. */
type Block = [carried: number, ...lines: Line[]];

/** The shape that it starts in the port, its text, and upstream's shape if that is another. */
type Line = [port: string, spans: Span[], upstream?: string];

/** Text; or the index of a marking, or the id of a move that starts here, with the text of that. */
type Span = Run | [owner: number | string, runs: Run[]];

/** Plain text, or the bits of a style and some text. */
type Run = string | [style: number, text: string];

/** What a line starts. */
interface Shape {
  form: string;
  depth: number;
  quotes: number;
  /** The bullets and numbers of the items that start with it. */
  markers: string;
  /** The level of a heading, or how many blank lines stand before a line of code. */
  detail: number;
}

/** Whose words to show. */
type Side = "both" | "upstream" | "port";

/** Some text as it is shown, with what it belongs to. */
interface Piece {
  style: number;
  text: string;
  marking?: Marking | undefined;
  /** The id of the move that has taken it away, or "" if that needs no mention. */
  departure?: string | undefined;
}

/** A paragraph, a row or a line of code, as one side has it. */
interface Paragraph {
  shape: Shape;
  pieces: Piece[];
  /** Whether it is a header that is shown only for a row below it. */
  isRepeated?: boolean;
}

/** How a row is drawn. */
interface Look {
  file: FileView;
  side: Side;
  /** The markings that are shown as changes. All, if not given. */
  shown?: Set<Marking> | undefined;
  /** Whether upstream's side includes its words for the sentences that have moved here. */
  keepsArrivals?: boolean;
  /** The number of the note of each marking, where a row has several notes. */
  numbers?: Map<Marking, number> | undefined;
}

/** Neighbouring blocks, from `start` up to `end`, and what is marked in them. */
interface Row {
  start: number;
  end: number;
  placed: Placed[];
  isFolded: boolean;
}

interface Address {
  view: string;
  options: Record<string, string>;
}

interface View {
  title: string;
  /** Stays in place while it is typed in. */
  head: Child[];
  body: Child[];
}

type Child = Node | string | false | null | undefined | Child[];
