// Find in the item, folded text included.

import { button, h } from "../dom.js";
import { runsIn } from "./offsets.js";

const MOST_MATCHES = 1_000;

export class Find {
  #item;
  #matches = [];
  #index = 0;
  #input = h("input", {
    type: "text",
    "aria-label": "Find in the item",
    placeholder: "Find in the item",
    dir: "auto",
  });
  #tally = h("span", { class: "gl-muted", role: "status" });

  constructor(item) {
    this.#item = item;
    this.#input.oninput = () => this.search();
    this.#input.onkeydown = (event) => {
      if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.key === "Escape") this.#closeOnMatch();
      else this.#step(event.shiftKey ? -1 : 1);
    };
    const stepper = (title, by) => button(title, () => this.#step(by), { repeats: true });
    this.element = h(
      "div",
      { class: "gl-find", hidden: true },
      this.#input,
      this.#tally,
      stepper("Previous", -1),
      stepper("Next", 1),
      button("Close", () => this.#closeOnMatch(), { key: "Esc" }),
    );
  }

  open() {
    this.element.hidden = false;
    this.#input.focus();
    this.#input.select();
    this.search();
  }

  close() {
    this.element.hidden = true;
    this.search();
  }

  search() {
    const query = this.element.hidden ? "" : this.#input.value;
    const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+"), "giu");
    this.#matches = [];
    for (const { element } of query ? this.#item.texts : []) {
      this.#matches.push(...matchesIn(element, pattern, MOST_MATCHES - this.#matches.length));
    }
    this.#item.highlights.set("match", this.#matches);
    this.#index = 0;
    this.#step(0);
  }

  #step(by) {
    const total = this.#matches.length;
    this.#index = total && (this.#index + by + total) % total;
    const match = this.#matches[this.#index];
    this.#item.highlights.set("current", match ? [match] : []);
    const tally = `${this.#index + 1} of ${total}${total === MOST_MATCHES ? "+" : ""}`;
    this.#tally.textContent = match ? tally : this.#input.value && "Not found";
    if (match) this.#item.bringIntoView(match);
  }

  // The match stays selected, ready to be extended and marked.
  #closeOnMatch() {
    const match = this.#matches[this.#index];
    this.close();
    this.#item.focus();
    if (match)
      getSelection().setBaseAndExtent(
        match.startContainer,
        match.startOffset,
        match.endContainer,
        match.endOffset,
      );
  }
}

function matchesIn(element, pattern, most) {
  const nodes = runsIn(element).map((run) => run.firstChild);
  const ranges = [];
  let [index, passed] = [0, 0];
  const place = (offset, isEnd) => {
    while (offset - passed >= nodes[index].length + Number(isEnd)) passed += nodes[index++].length;
    return [nodes[index], offset - passed];
  };
  const text = nodes.map(({ data }) => data).join("");
  for (const match of text.matchAll(pattern)) {
    if (ranges.length >= most) break;
    const range = new Range();
    range.setStart(...place(match.index, false));
    range.setEnd(...place(match.index + match[0].length, true));
    ranges.push(range);
  }
  return ranges;
}
