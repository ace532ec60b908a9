// Between places on screen, which count UTF-16 units in runs, and spans, which count code points in the
// stored text. A run is an element with `data-at` that holds one text node.

export function codePointLength(text) {
  return text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0);
}

function unitsOf(text, codePoints) {
  let units = 0;
  for (let seen = 0; seen < codePoints && units < text.length; seen++) {
    units += text.codePointAt(units) > 0xffff ? 2 : 1;
  }
  return units;
}

export function runsIn(element) {
  return [...element.querySelectorAll("[data-at]")].filter((run) => run.firstChild);
}

function offsetAt(run, units) {
  if (run.dataset.end && units > 0) return Number(run.dataset.end);
  return Number(run.dataset.at) + codePointLength(run.firstChild.data.slice(0, units));
}

/** The span of one block that a range covers, without the white space at its ends; null if that is nothing. */
export function spanOf(range, block, element) {
  const covered = runsIn(element)
    .filter((run) => range.intersectsNode(run))
    .map((run) => [run, ...unitsCovered(range, run.firstChild)])
    .filter(([, from, to]) => from < to);
  if (!covered.length) return null;
  const from = offsetAt(covered[0][0], covered[0][1]);
  const to = offsetAt(covered.at(-1)[0], covered.at(-1)[2]);
  const text = block.text.slice(
    unitsOf(block.text, from - block.start),
    unitsOf(block.text, to - block.start),
  );
  const quote = text.trim();
  const start = from + text.length - text.trimStart().length;
  return quote
    ? { message: block.message, part: block.part, start, end: start + codePointLength(quote), quote }
    : null;
}

function unitsCovered(range, node) {
  if (range.comparePoint(node, 0) > 0 || range.comparePoint(node, node.length) < 0) return [0, 0];
  const from = range.startContainer === node ? range.startOffset : 0;
  return [from, range.endContainer === node ? range.endOffset : node.length];
}

/** The range that shows what a block has of the code points from `start` to `end`; null if it has none. */
export function rangeOf({ start, end }, element) {
  const runs = runsIn(element).filter((run) => run.dataset.at < end && offsetAt(run, Infinity) > start);
  if (!runs.length) return null;
  const place = ({ firstChild, dataset }, offset) => [
    firstChild,
    unitsOf(firstChild.data, offset - dataset.at),
  ];
  const range = new Range();
  range.setStart(...place(runs[0], start));
  range.setEnd(...place(runs.at(-1), end));
  return range;
}
