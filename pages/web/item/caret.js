// A text cursor for selecting by keyboard. Browsers draw none in text that cannot be edited.

import { h } from "../dom.js";
import { runsIn } from "./offsets.js";

const MOVES = {
  ArrowLeft: ["backward", "word"],
  ArrowRight: ["forward", "word"],
  ArrowUp: ["backward", "line"],
  ArrowDown: ["forward", "line"],
  Home: ["backward", "lineboundary"],
  End: ["forward", "lineboundary"],
};

export class Caret {
  element = h("div", { class: "gl-caret", hidden: true });
  #item;

  constructor(item) {
    this.#item = item;
  }

  get isOn() {
    return !this.element.hidden;
  }

  /** Starts in the first text that is in view. */
  start() {
    const { top } = this.#item.scroller.getBoundingClientRect();
    const runs = this.#item.texts
      .filter(({ element }) => element.closest(".gl-message").getBoundingClientRect().bottom > top)
      .flatMap(({ element }) => runsIn(element));
    const run = runs.find((candidate) => candidate.getBoundingClientRect().bottom > top) ?? runs[0];
    if (!run) return;
    this.#item.focus();
    getSelection().collapse(run.firstChild, 0);
    this.#draw();
  }

  stop() {
    this.element.hidden = true;
  }

  /** For when the text has flowed anew. */
  redraw() {
    if (this.isOn && this.#item.holds(getSelection().focusNode)) this.#draw();
  }

  /** Returns whether the key was one of the cursor's. */
  move(event) {
    const selection = getSelection();
    if (!MOVES[event.key] || !this.#item.holds(selection.focusNode)) return false;
    if (!this.isOn && (selection.isCollapsed || !event.shiftKey)) return false;
    const [direction, unit] = MOVES[event.key];
    const { anchorNode, anchorOffset, focusNode, focusOffset } = selection;
    const isFine = unit === "word" && (event.ctrlKey || event.altKey);
    selection.modify(event.shiftKey ? "extend" : "move", direction, isFine ? "character" : unit);
    if (!this.#item.holds(selection.focusNode)) {
      selection.setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
    }
    this.#draw();
    return true;
  }

  #draw() {
    const { focusNode, focusOffset } = getSelection();
    const range = new Range();
    range.setStart(focusNode, focusOffset);
    const place = this.#item.bringIntoView(range);
    const { scroller } = this.#item;
    const frame = scroller.getBoundingClientRect();
    this.element.style.left = `${place.left - frame.left}px`;
    this.element.style.top = `${place.top - frame.top + scroller.scrollTop}px`;
    this.element.hidden = false;
  }
}
