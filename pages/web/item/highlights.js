// Colours ranges without touching the elements, so that Arabic keeps its joins and its word order.
// The names are those of the ::highlight rules in styles/item.css; later ones paint over earlier ones.

const NAMES = ["votes-1", "votes-2", "votes-3", "own", "match", "current"];

export class Highlights {
  #ranges = new Map();

  set(name, ranges) {
    if (!CSS.highlights) return;
    // Several items on one page share each name.
    const highlight = CSS.highlights.get(`gl-${name}`) ?? new Highlight();
    highlight.priority = NAMES.indexOf(name);
    CSS.highlights.set(`gl-${name}`, highlight);
    for (const range of this.#ranges.get(name) ?? []) highlight.delete(range);
    for (const range of ranges) highlight.add(range);
    this.#ranges.set(name, ranges);
  }

  clear() {
    for (const name of this.#ranges.keys()) this.set(name, []);
  }
}

/** Cuts spans into stretches, each with the number of spans that cover it as its `depth`. */
export function stretches(spans) {
  const edges = spans.flatMap(({ message, part, start, end }) => [
    { message, part, at: start, step: 1 },
    { message, part, at: end, step: -1 },
  ]);
  edges.sort((a, b) => a.message - b.message || a.part - b.part || a.at - b.at);
  let depth = 0;
  return edges.flatMap(({ message, part, at, step }, index) => {
    depth += step;
    const end = edges[index + 1]?.at;
    return depth > 0 && end > at ? [{ message, part, start: at, end, depth }] : [];
  });
}
