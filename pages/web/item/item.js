// One item on screen: its transcript and images, with find, zoom and spans.

import { button, fill, h } from "../dom.js";
import { Caret } from "./caret.js";
import { Find } from "./find.js";
import { Highlights, stretches } from "./highlights.js";
import { rangeOf, spanOf } from "./offsets.js";
import { imagesOf, picture } from "./pictures.js";
import { isFolded, setFolded, Transcript } from "./transcript.js";
import { openZoom } from "./zoom.js";

const VIEW_MARGIN = 24;

export class Item {
  highlights = new Highlights();
  find = new Find(this);
  caret = new Caret(this);
  isRaw = false;
  #root;
  #card = null;
  #transcript = null;
  #spans = { own: [], votes: [] };
  #end = h("div");

  constructor(root) {
    this.#root = root;
    this.scroller = h("article", { class: "gl-item", tabindex: 0, "aria-label": "Item" });
    const turnPage = () =>
      this.scroller.scrollBy({ top: this.scroller.clientHeight * 0.8, behavior: "smooth" });
    const more = button("More below ↓", turnPage, {
      class: "gl-more",
      tabindex: -1,
      hidden: true,
      repeats: true,
    });
    this.element = h("div", { class: "gl-reader" }, this.find.element, this.scroller, more);
    // Many systems hide scroll bars, and a response may change course in its last lines.
    const onEndMoved = (entries) => more.toggleAttribute("hidden", entries.at(-1).isIntersecting);
    new IntersectionObserver(onEndMoved, { root: this.scroller, rootMargin: "14px" }).observe(this.#end);
    new ResizeObserver(() => this.caret.redraw()).observe(this.scroller);
  }

  get texts() {
    return this.#transcript?.texts ?? [];
  }

  get hasImages() {
    return this.#card !== null && imagesOf(this.#card).length > 0;
  }

  get isBlurred() {
    return this.scroller.classList.contains("gl-blurred");
  }

  set isBlurred(blurred) {
    this.scroller.classList.toggle("gl-blurred", blurred);
  }

  show(card, blurred) {
    this.clear();
    this.#card = card;
    this.isBlurred = blurred;
    this.#render();
  }

  clear() {
    this.#card = this.#transcript = null;
    this.#spans = { own: [], votes: [] };
    this.find.close();
    this.highlights.clear();
    this.caret.stop();
    this.scroller.replaceChildren(this.#end);
  }

  focus() {
    this.scroller.focus({ preventScroll: true });
  }

  holds(node) {
    return this.#transcript?.element.contains(node) ?? false;
  }

  toggleRaw() {
    const messages = () => [...this.#transcript.element.children];
    const top = this.scroller.getBoundingClientRect().top;
    const index = messages().findIndex((message) => message.getBoundingClientRect().bottom > top);
    const wasScrolled = this.scroller.scrollTop > 0;
    this.isRaw = !this.isRaw;
    this.caret.stop();
    this.#render();
    this.#transcript.finish();
    if (wasScrolled && index >= 0)
      this.scroller.scrollTop += messages()[index].getBoundingClientRect().top - top;
    this.showSpans({});
    this.find.search();
  }

  toggleBlur() {
    this.isBlurred = !this.isBlurred;
  }

  toggleFolds() {
    this.#transcript.finish();
    const folds = [...this.scroller.querySelectorAll(".gl-fold")];
    const folded = !folds.some(isFolded);
    for (const fold of folds) setFolded(fold, folded);
  }

  /** A blurred image is first revealed, and enlarged only when asked again. */
  zoom(index = 0) {
    if (this.isBlurred) this.isBlurred = false;
    else openZoom(this.#root, imagesOf(this.#card), index);
  }

  /** What is selected, as a span for each part that it touches. */
  selectedSpans() {
    const selection = getSelection();
    if (selection.isCollapsed) return [];
    const range = selection.getRangeAt(0);
    const touched = this.texts.filter(({ element }) => range.intersectsNode(element));
    return touched.map(({ block, element }) => spanOf(range, block, element)).filter(Boolean);
  }

  /** Highlights the person's `own` spans and those of the `votes`, darker where more of them overlap. */
  showSpans(changes) {
    const { own, votes } = Object.assign(this.#spans, changes);
    this.highlights.set("own", this.#ranges(own));
    const layers = stretches(votes);
    for (const level of [1, 2, 3]) {
      this.highlights.set(
        `votes-${level}`,
        this.#ranges(layers.filter(({ depth }) => Math.min(depth, 3) === level)),
      );
    }
  }

  goToSpan(span) {
    const ranges = this.#ranges([span]);
    this.highlights.set("current", ranges);
    if (ranges.length) this.bringIntoView(ranges[0]);
  }

  /** Unfolds and scrolls as far as needed, and returns where the range then is. */
  bringIntoView(range) {
    const node = range.startContainer;
    const parent = node instanceof Element ? node : node.parentElement;
    const fold = parent.closest(".gl-folded");
    if (fold) setFolded(fold, false);
    // A lazy element has only a guessed size until it is laid out.
    for (let lazy = parent.closest(".gl-lazy"); lazy; lazy = lazy.closest(".gl-lazy"))
      lazy.classList.remove("gl-lazy");
    const measure = () => range.getClientRects()[0] ?? parent.getBoundingClientRect();
    const frame = this.scroller.getBoundingClientRect();
    const { top, bottom } = measure();
    if (top < frame.top + VIEW_MARGIN || bottom > frame.bottom - VIEW_MARGIN) {
      this.scroller.scrollTop += top - frame.top - frame.height / 2;
    }
    return measure();
  }

  #ranges(spans) {
    return spans.flatMap((span) =>
      this.texts
        .filter(({ block }) => block.message === span.message && block.part === span.part)
        .map(({ element }) => rangeOf(span, element))
        .filter(Boolean),
    );
  }

  #render() {
    const images = imagesOf(this.#card);
    let shown = 0;
    const nextPicture = () => {
      const index = shown++;
      return picture(images[index], () => this.zoom(index));
    };
    this.#transcript = new Transcript(this.#card, this.isRaw, nextPicture);
    fill(this.scroller, this.#transcript.element, this.#end, this.caret.element);
    this.scroller.scrollTop = 0;
  }
}
