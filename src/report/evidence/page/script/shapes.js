// Turns the lines of a block, which hold both sides, into the paragraphs of one side or of the inline view.

import { markingOf, moveOf } from "./data.js";
import { formattedAsUpstream, isOnSide, STYLE } from "./runs.js";

/** Parses a shape from `shapes.rs`, such as `text|1||3.`. @param {string} written @returns {Shape} */
export function shapeOf(written) {
  const [form = "", depth, quotes, markers = "", detail] = written.split("|");
  return { form, depth: Number(depth ?? 0), quotes: Number(quotes ?? 0), markers, detail: Number(detail ?? 0) };
}

/** A line's form, such as "heading", in the port or else upstream. @param {Line | undefined} line */
export function formOf(line) {
  return shapeOf(line?.[0] || line?.[2] || "").form;
}

/** @param {Span} span @param {FileView} file @returns {Piece[]} */
function piecesOf(span, file) {
  /** @param {Run} run */
  const pieceOf = (run) => (typeof run === "string" ? { style: 0, text: run } : { style: run[0], text: run[1] });
  if (!Array.isArray(span[1])) return [pieceOf(/** @type {Run} */ (span))];
  const marking = markingOf(span, file);
  const moveId = moveOf(span);
  // A move or a lint has no text, but needs an empty piece to carry its note's number.
  const runs = span[1].length > 0 ? span[1] : [""];
  return runs.map((run) => ({ ...pieceOf(run), marking, moveId }));
}

/** Whether `piece` has moved here from elsewhere, so that only the port has it here. @param {Piece} piece */
export function hasMovedHere({ style, moveId }) {
  return Boolean(style & STYLE.moved) && moveId === undefined;
}

/** @param {Line[]} lines @param {DrawOptions} look @returns {Paragraph[]} */
export function paragraphsOf(lines, { file, side, shown, keepsMovedHere }) {
  /** @type {Paragraph[]} */
  const paragraphs = [];
  const mentionedMoves = new Set();
  /** @param {Piece} piece */
  const isShown = (piece) => {
    if (side === "upstream") return isOnSide(piece, side) && (keepsMovedHere || !hasMovedHere(piece));
    // A change that does not match the filters shows only the port's text.
    const isMuted = shown && !(piece.marking && shown.has(piece.marking));
    return isOnSide(piece, isMuted ? "port" : side);
  };
  for (const [port, spans, upstream = port] of lines) {
    // The inline view mentions each move only once, by its first words.
    const isWanted = (/** @type {Span} */ span) => {
      const move = moveOf(span);
      if (side !== "both" || move === undefined) return true;
      return move !== "" && !upstream.startsWith("label") && !mentionedMoves.has(move) && mentionedMoves.add(move);
    };
    const pieces = spans
      .filter(isWanted)
      .flatMap((span) => piecesOf(span, file))
      .filter(isShown)
      .map((piece) => (side === "upstream" ? formattedAsUpstream(piece) : piece));
    const last = paragraphs.at(-1);
    const isOnlyUpstream = (/** @type {Piece[]} */ all) =>
      all.every((it) => !it.text.trim() || it.style & STYLE.onlyUpstream);
    let shape = side === "upstream" ? upstream : port;
    if (side === "both" && !port && isOnlyUpstream(pieces.slice(0, 1))) shape = upstream;
    // If only the start of upstream's paragraph was dropped, keep it in one paragraph with the rest.
    const joinsLast =
      side === "both" && port && !upstream && last && isOnlyUpstream(last.pieces) && isShared(pieces[0]);
    if (last && joinsLast) last.shape = shapeOf(port);
    if (last && (!shape || joinsLast)) last.pieces.push(...pieces);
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
