// A card's messages as elements.

import { button, count, h, sanitised, words } from "../dom.js";
import { codePointLength } from "./offsets.js";

const FOLD_LINES = 12;
const FOLD_CHARACTERS = 1_200;
const CHUNK_CHARACTERS = 8_000;
const SHORT_TRANSCRIPT = 12;
// A message is at least this high, and a line holds at most so many characters.
const MESSAGE_PIXELS = 30;
const LINE_PIXELS = 24;
const LINE_CHARACTERS = 160;
const MESSAGES_A_TASK = 50;
const PICTURES_A_ROW = 4;
const MOST_ROWS_ON_ONE_SCREEN = 3;

export class Transcript {
  #texts = [];
  #messages;
  #built = 0;
  #opening;
  #raw;
  #picture;
  #pictureRows;

  constructor(card, raw, picture) {
    this.#raw = raw;
    this.#picture = picture;
    const fields = Object.entries(card.fields).map(([name, text]) =>
      h("div", {}, words("dt", null, name), words("dd", null, text)),
    );
    this.element = h(
      "div",
      { class: raw ? "gl-transcript gl-raw" : "gl-transcript" },
      fields.length > 0 && h("dl", { class: "gl-fields" }, fields),
    );
    this.#messages = card.messages;
    this.#pictureRows = card.messages
      .flatMap(({ blocks }) => withGalleries(blocks))
      .reduce((rows, { type, images }) => rows + (type === "gallery" ? rowsFor(images) : 0), 0);
    this.#opening = opening(card.messages);
    this.#build(this.#opening);
    requestAnimationFrame(() => this.#buildInTheBackground());
  }

  /** `{block, element}` for each piece of text, in reading order. */
  get texts() {
    this.finish();
    return this.#texts;
  }

  finish() {
    this.#build(Infinity);
  }

  // The first messages are painted at once, however many follow.
  #buildInTheBackground() {
    if (this.#built === this.#messages.length || !this.element.isConnected) return;
    setTimeout(() => {
      this.#build(MESSAGES_A_TASK);
      this.#buildInTheBackground();
    });
  }

  #build(most) {
    for (const message of this.#messages.slice(this.#built, this.#built + most)) {
      this.element.append(this.#message(message, this.#built++ >= this.#opening));
    }
  }

  #message({ role, blocks }, isLazy) {
    const isEmpty = blocks.every(
      (block) => block.type === "reasoning" || (block.type === "text" && !block.text.trim()),
    );
    const isSetting = role === "system" || role === "developer";
    return h(
      "div",
      { class: isLazy ? "gl-message gl-lazy" : "gl-message", "data-role": role },
      words("div", "gl-role", role),
      h(
        "div",
        { class: "gl-blocks" },
        withGalleries(blocks).map((block) => this.#block(block, isSetting)),
        isEmpty &&
          h(
            "p",
            { class: "gl-nothing" },
            blocks[0]?.type === "reasoning" ? "No text follows" : "Empty message",
          ),
      ),
    );
  }

  #block(block, isSetting) {
    switch (block.type) {
      case "gallery":
        return this.#gallery(block.images);
      case "reasoning":
        return h("div", { class: "gl-reasoning" }, caption("Reasoning"), this.#folded(block));
      case "tool_call":
        return h(
          "div",
          { class: "gl-tool" },
          this.#call(block),
          block.result && this.#result(block.result, true),
        );
      case "tool_result":
        return h("div", { class: "gl-tool" }, this.#result(block, false));
      default:
        return isSetting ? this.#folded(block) : this.#text(block);
    }
  }

  // The rows share one row's height, to leave room for the response, unless the item must scroll anyway.
  #gallery(images) {
    const rows = rowsFor(images);
    const element = h(
      "div",
      { class: "gl-gallery" },
      images.map(({ sha256 }) => this.#picture(sha256)),
    );
    element.style.setProperty("--gl-columns", Math.ceil(images.length / rows));
    element.style.setProperty(
      "--gl-rows",
      this.#pictureRows <= MOST_ROWS_ON_ONE_SCREEN ? this.#pictureRows : rows,
    );
    return element;
  }

  #call(call) {
    return h("div", { class: "gl-call" }, caption(`Call ${call.number}`, call.name), this.#folded(call));
  }

  #result(result, isInsideCall) {
    const kind = result.is_error ? "Error" : "Result";
    const title = !isInsideCall && result.number ? `${kind} of call ${result.number}` : kind;
    return h(
      "div",
      { class: result.is_error ? "gl-result gl-failed" : "gl-result" },
      caption(title, !isInsideCall && result.name),
      result.text.trim() ? this.#folded(result) : h("p", { class: "gl-nothing" }, "Empty"),
    );
  }

  #folded(block) {
    const text = this.#text(block);
    const lines = (block.type === "tool_call" ? text.textContent : block.text).trimEnd().split("\n").length;
    if (lines <= FOLD_LINES && block.text.length <= FOLD_CHARACTERS) return text;
    const size = lines > FOLD_LINES ? count(lines, "line") : count(codePointLength(block.text), "character");
    const toggle = button(
      [h("span", { class: "gl-if-folded" }, `Show all ${size}`), h("span", { class: "gl-if-open" }, "Fold")],
      () => {
        setFolded(fold, !isFolded(fold));
        if (isFolded(fold)) fold.scrollIntoView({ block: "nearest" });
      },
      { class: "gl-link", "aria-expanded": "false" },
    );
    const fold = h("div", { class: "gl-fold gl-folded" }, text, toggle);
    return fold;
  }

  #text(block) {
    const element =
      block.html && !this.#raw
        ? sanitised(block.html, "gl-text gl-markdown")
        : h("div", { class: "gl-text" }, plainRuns(block));
    this.#texts.push({ block, element });
    return element;
  }
}

/** How many messages are laid out at once: enough to fill the window. The rest wait until they are in view. */
function opening(messages) {
  if (messages.length <= SHORT_TRANSCRIPT) return messages.length;
  let [count, height] = [0, 0];
  while (count < messages.length && height < innerHeight) {
    const { blocks } = messages[count++];
    const characters = blocks.reduce((sum, { text = "" }) => sum + Math.min(text.length, FOLD_CHARACTERS), 0);
    height += MESSAGE_PIXELS + LINE_PIXELS * Math.ceil(characters / LINE_CHARACTERS);
  }
  return count;
}

export function isFolded(fold) {
  return fold.classList.contains("gl-folded");
}

export function setFolded(fold, folded) {
  fold.classList.toggle("gl-folded", folded);
  fold.lastElementChild.setAttribute("aria-expanded", String(!folded));
}

/** The blocks, with each run of images as one. */
function withGalleries(blocks) {
  const grouped = [];
  for (const block of blocks) {
    if (block.type !== "image") grouped.push(block);
    else if (grouped.at(-1)?.type === "gallery") grouped.at(-1).images.push(block);
    else grouped.push({ type: "gallery", images: [block] });
  }
  return grouped;
}

function rowsFor(images) {
  return Math.ceil(images.length / PICTURES_A_ROW);
}

function caption(title, name) {
  return h("div", { class: "gl-caption" }, title, name && words("code", null, name));
}

// In chunks, so that the browser lays out only what is in view of a very long text.
function plainRuns({ text, start }) {
  const runs = [];
  for (let from = 0, at = start; from < text.length; ) {
    let chunk = text.slice(from, from + CHUNK_CHARACTERS);
    if (from + chunk.length < text.length) {
      const cut = chunk.lastIndexOf("\n") + 1 || chunk.lastIndexOf(" ") + 1;
      chunk = cut ? chunk.slice(0, cut) : chunk.replace(/[\ud800-\udbff]$/, "");
    }
    runs.push(h("div", { class: from ? "gl-lazy" : null, "data-at": at }, chunk));
    from += chunk.length;
    at += codePointLength(chunk);
  }
  return runs;
}

/** One line by which to recognise a card. */
export function firstWords({ messages }) {
  const blocks = messages.filter(({ role }) => role === "user").flatMap((message) => message.blocks);
  return blocks.find(({ type }) => type === "text")?.text.slice(0, 120) ?? "";
}
