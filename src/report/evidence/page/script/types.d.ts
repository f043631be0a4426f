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
  markings: Marking[];
  text: Paragraph[];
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
  /** The index of its paragraph. */
  at: number;
  words: Words[];
  /** What it is read together with. */
  passage: string;
  reason: Reason | undefined;
}

type Paragraph = [form: string, level: number, label: string, carried: number, spans: Span[], hasMoved: number];
type Span = string | [marking: number, words: Words[]];
type Words = string | [upstream: string, port: string];

/** Whose words to show. */
type Side = "both" | "upstream" | "port";

/** Neighbouring paragraphs, from `start` up to `end`, and what is marked in them. */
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
