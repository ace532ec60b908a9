// One question of each type, as elements.

import { chosenLabels } from "../answers.js";
import { button, count, h, keycap, swatch, words } from "../dom.js";
import { quoteButton } from "../item/votes.js";
import { LABEL_KEYS } from "./keys.js";

const MAX_TEXT_LENGTH = 20_000;

export function questionElement(question, state, actions) {
  const body = { text: textAnswer, spans: spanList }[question.type] ?? labelButtons;
  const hints = [question.type === "multiple" && "any that apply", !state.isRequired && "optional"].filter(
    Boolean,
  );
  const classes = ["gl-question", state.isActive && "gl-active", state.isMissing && "gl-unanswered"];
  return h(
    "div",
    {
      class: classes.filter(Boolean).join(" "),
      role: "group",
      "aria-label": question.title,
      "data-type": question.type,
    },
    button(
      [
        words("span", "gl-question-title", question.title),
        hints.length > 0 && h("small", {}, hints.join(", ")),
      ],
      actions.activate,
      { class: "gl-question-head", key: state.isNext && "q", tabindex: -1 },
    ),
    state.isActive && question.help && words("p", "gl-help", question.help),
    body(question, state, actions),
  );
}

function labelButtons(question, { value, isActive, votes }, { choose }) {
  const option = (label, index) => {
    const key = isActive && LABEL_KEYS[index];
    const voted = votes.filter((id) => id === label.id).length;
    const element = button(
      [
        keycap(key),
        swatch(label.colour),
        words("span", "gl-label-title", label.title),
        voted > 0 && h("small", {}, count(voted, "vote")),
        // A screen reader has it from the title, as a description and not as part of the name.
        isActive &&
          label.definition &&
          h("span", { class: "gl-label-definition", dir: "auto", "aria-hidden": "true" }, label.definition),
      ],
      (event) => choose(label.id, event.shiftKey),
      {
        class: "gl-label",
        title: label.definition || null,
        "aria-pressed": String(chosenLabels(value).includes(label.id)),
        "aria-keyshortcuts": key,
        "data-focus-id": `${question.id} ${label.id}`,
      },
    );
    element.style.setProperty("--gl-label", label.colour);
    return element;
  };
  return h(
    "div",
    { class: question.labels.length > 7 ? "gl-labels gl-many" : "gl-labels" },
    question.labels.map(option),
  );
}

function textAnswer(question, { value }, { write, confirm, leave }) {
  const box = textBox({
    title: question.title,
    text: value ?? "",
    onInput: write,
    onEnter: confirm,
    onEscape: leave,
  });
  box.dataset.focusId = question.id;
  box.placeholder = "Shift+Enter for a new line";
  return box;
}

function spanList(_question, { value }, { mark, goTo, remove }) {
  const row = (span) =>
    h(
      "li",
      {},
      quoteButton(span, goTo),
      button("×", () => remove(span), { class: "gl-remove", "aria-label": "Remove this span" }),
    );
  return [
    value && h("ul", { class: "gl-spans" }, value.map(row)),
    button("Mark the selected text", mark, { key: "m" }),
  ];
}

export function textBox({ title, text, onInput, onEnter, onEscape }) {
  const onkeydown = (event) => {
    const action = { Enter: !event.shiftKey && onEnter, Escape: onEscape }[event.key];
    if (!action || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) action();
  };
  const oninput = () => onInput(box.value);
  const box = h("textarea", {
    rows: 3,
    dir: "auto",
    maxlength: MAX_TEXT_LENGTH,
    "aria-label": title,
    oninput,
    onkeydown,
  });
  box.value = text;
  return box;
}
