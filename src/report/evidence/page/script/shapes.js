// The paragraphs of one side, from the lines that both sides share.

import { markingOf, moveOf } from "./data.js";
import { formattedAsUpstream, isOnSide, STYLE } from "./runs.js";

/** `item|1||3.`, as `shapes.rs` writes it. @param {string} written @returns {Shape} */
export function shapeOf(written) {
  const [form = "", depth, quotes, markers = "", detail] = written.split("|");
  return { form, depth: Number(depth ?? 0), quotes: Number(quotes ?? 0), markers, detail: Number(detail ?? 0) };
}

/** The form that `line` starts in the port, or else upstream. @param {Line | undefined} line */
export function formOf(line) {
  return shapeOf(line?.[0] || line?.[2] || "").form;
}

/** @param {Span} span @param {FileView} file @returns {Piece[]} */
function piecesOf(span, file) {
  /** @param {Run} run */
  const pieceOf = (run) => (typeof run === "string" ? { style: 0, text: run } : { style: run[0], text: run[1] });
  if (!Array.isArray(span[1])) return [pieceOf(/** @type {Run} */ (span))];
  const marking = markingOf(span, file);
  const departure = moveOf(span);
  // A move or a lint has no words, and still needs a place for the number of its note.
  const runs = span[1].length > 0 ? span[1] : [""];
  return runs.map((run) => ({ ...pieceOf(run), marking, departure }));
}

/** Text that has moved here is the port's, whatever upstream's words for it were. @param {Piece} piece */
export function hasArrived({ style, departure }) {
  return Boolean(style & STYLE.moved) && departure === undefined;
}

/** @param {Line[]} lines @param {Look} look @returns {Paragraph[]} */
export function paragraphsOf(lines, { file, side, shown, keepsArrivals }) {
  /** @type {Paragraph[]} */
  const paragraphs = [];
  const departures = new Set();
  /** @param {Piece} piece */
  const isShown = (piece) => {
    if (side === "upstream") return isOnSide(piece, side) && (keepsArrivals || !hasArrived(piece));
    // A change that is not asked for is shown as the port has it.
    const isMuted = shown && !(piece.marking && shown.has(piece.marking));
    return isOnSide(piece, isMuted ? "port" : side);
  };
  for (const [port, spans, upstream = port] of lines) {
    // Where both sides are shown at once, a move is mentioned once, by its first words.
    const isWanted = (/** @type {Span} */ span) => {
      const move = moveOf(span);
      if (side !== "both" || move === undefined) return true;
      return move !== "" && !upstream.startsWith("label") && !departures.has(move) && departures.add(move);
    };
    const pieces = spans
      .filter(isWanted)
      .flatMap((span) => piecesOf(span, file))
      .filter(isShown)
      .map((piece) => (side === "upstream" ? formattedAsUpstream(piece) : piece));
    const last = paragraphs.at(-1);
    const isUpstreams = (/** @type {Piece[]} */ all) =>
      all.every((it) => !it.text.trim() || it.style & STYLE.onlyUpstream);
    let shape = side === "upstream" ? upstream : port;
    if (side === "both" && !port && isUpstreams(pieces.slice(0, 1))) shape = upstream;
    // Upstream's paragraph starts with a sentence that is dropped, and the port's with the next.
    const runsOn = side === "both" && port && !upstream && last && isUpstreams(last.pieces) && isShared(pieces[0]);
    if (last && runsOn) last.shape = shapeOf(port);
    if (last && (!shape || runsOn)) last.pieces.push(...pieces);
    else paragraphs.push({ shape: shapeOf(shape || "text"), pieces });
  }
  return paragraphs.filter(
    ({ shape, pieces }) => shape.form === "gap" || pieces.some((it) => it.text.trim() || it.marking),
  );
}

/** Whether upstream has the sentence that starts with `piece`, at this place. @param {Piece | undefined} piece */
function isShared(piece) {
  return piece !== undefined && piece.marking?.kind !== "added" && !(piece.style & STYLE.moved);
}
