// Blur, the categories that a person opts out of, and the time since their last break.

import { blursImages, setBlursImages } from "../data/preferences.js";
import { fill, h, onActivity, words } from "../dom.js";

const PAUSE_THAT_COUNTS_MS = 5 * 60_000;

function checkbox(title, { checked, disabled, onchange }) {
  return h(
    "label",
    { class: "gl-check" },
    h("input", { type: "checkbox", checked, disabled, onchange }),
    words("span", null, title),
  );
}

/** `onOptOut` is given the request, so that nothing is shown until the server has taken it. */
export function wellbeingChoices(data, post, { onBlur, onOptOut }) {
  const problem = h("p", { class: "gl-missing", role: "alert" });
  const categories = h("div", {});
  let changes = Promise.resolve();

  const list = ({ categories: names, opted_out: optedOut }) => {
    let saved = optedOut;
    const save = async (box, name, wanted) => {
      const others = saved.filter((other) => other !== name);
      try {
        saved = (await post("categories", { opted_out: wanted ? [...others, name] : others })).opted_out;
        problem.textContent = "";
      } catch (error) {
        box.checked = saved.includes(name);
        problem.textContent = `Your choice was not saved. ${error.message}`;
        throw error;
      }
    };
    const choice = (name) => {
      const onchange = ({ target }) => {
        const wanted = target.checked;
        changes = changes.catch(() => {}).then(() => save(target, name, wanted));
        onOptOut(changes);
      };
      return checkbox(name, { checked: optedOut.includes(name), onchange });
    };
    if (names.length)
      fill(
        categories,
        h("fieldset", {}, h("legend", {}, "Never show me these categories"), h("div", {}, names.map(choice))),
      );
  };
  post("categories").then(list, (error) => {
    problem.textContent = `The categories that you can opt out of could not be fetched. ${error.message}`;
  });

  const blur = checkbox("Blur images until I reveal them", {
    checked: blursImages(data),
    disabled: data.settings.blur_images,
    onchange: ({ target }) => {
      setBlursImages(data, target.checked);
      onBlur(target.checked);
    },
  });
  return h("div", { class: "gl-choices" }, blur, categories, problem);
}

export class BreakClock {
  #minutes;
  #since = Date.now();

  constructor(minutes, signal) {
    this.#minutes = minutes;
    let activeAt = Date.now();
    onActivity(() => {
      if (Date.now() - activeAt > PAUSE_THAT_COUNTS_MS) this.restart();
      activeAt = Date.now();
    }, signal);
  }

  restart() {
    this.#since = Date.now();
  }

  get isDue() {
    return this.#minutes > 0 && Date.now() - this.#since >= this.#minutes * 60_000;
  }
}
