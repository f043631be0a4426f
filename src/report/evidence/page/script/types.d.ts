// Types for the JSON that `data.rs` writes, and for the script's own values.

interface Data {
  keys: { reasons: Reason[]; rules: Rule[] };
  sources: Source[];
  /** The limit on the total sentences of the files that are included in full. */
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

/** An upstream on a known forge. A line's URL is `before`, its path inside `folder`, `after` and its number. */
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
  /** If the file is excluded, the index of that rule in `keys.rules`. */
  rule?: number;
  abridged?: boolean;
  /** The label of the file's bar in the verdicts chart, if no path selects just that bar's files. */
  bar?: string;
  markings: Marking[];
  text: Block[];
}

type Counts = [verbatim: number, renamed: number, reworded: number, altered: number, dropped: number, added: number];

/** A finding, or a renamed sentence if it has no `id`. */
interface Marking {
  kind: string;
  line: number;
  /** The line number in upstream's file. */
  from?: number;
  /** The upstream path, if it differs from the file's own `upstream`. */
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

/** A marking, with its position in its file. */
interface PlacedMarking {
  marking: Marking;
  file: FileView;
  /** An index into `file.text`. */
  blockIndex: number;
  /** An index into the lines of that block. */
  line: number;
  /** A key shared by the markings that are shown together. */
  passage: string;
  reason: Reason | undefined;
}

/** A count of carried sentences, then the lines. A block with no lines stands for text left out of the page. */
type Block = [carried: number, ...lines: Line[]];

/** The line's shape in the port, its text, and its shape upstream if that differs. An empty shape continues a line. */
type Line = [port: string, spans: Span[], upstream?: string];

/** Unmarked text, or text with an owner: a marking's index, or the id of the move that took the text away. */
type Span = Run | [owner: number | string, runs: Run[]];

/** Plain text, or text with `STYLE` bits. */
type Run = string | [style: number, text: string];

/** The kind of a line, such as "heading" or "row", and its nesting. */
interface Shape {
  form: string;
  depth: number;
  quotes: number;
  /** The bullets and numbers of the list items that start on this line. */
  markers: string;
  /** The level of a heading, or the number of blank lines before a line of code. */
  detail: number;
}

/** Whose words to show. */
type Side = "both" | "upstream" | "port";

/** Text in one style, with the marking or the move that it belongs to. */
interface Piece {
  style: number;
  text: string;
  marking?: Marking | undefined;
  /** For text that has moved away, the id of the move, or "" if it needs no link. */
  moveId?: string | undefined;
}

/** A paragraph, a row or a line of code, as one side has it. */
interface Paragraph {
  shape: Shape;
  pieces: Piece[];
  /** Whether this is a table header repeated above an excerpt of its rows. */
  isRepeated?: boolean;
}

/** Options for drawing a block. */
interface DrawOptions {
  file: FileView;
  side: Side;
  /** The markings that are shown as changes. All, if not given. */
  shown?: Set<Marking> | undefined;
  /** Whether upstream's side also has the old wording of sentences that moved here. */
  keepsMovedHere?: boolean;
  /** Each marking's note number, if the row has several notes. */
  numbers?: Map<Marking, number> | undefined;
}

/** One row of the file view: the blocks from `start` up to `end`, and their markings. */
interface Row {
  start: number;
  end: number;
  placed: PlacedMarking[];
  isFolded: boolean;
}

/** The parsed hash of the URL: `#view?name=value`. */
interface Address {
  view: string;
  options: Record<string, string>;
}

interface View {
  title: string;
  /** The heading and the filters. Not rebuilt while the reader types, so the field keeps its focus. */
  head: Child[];
  body: Child[];
}

type Child = Node | string | false | null | undefined | Child[];
