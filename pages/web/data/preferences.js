// What a person has chosen for themselves in this browser.

import { Shelf } from "./storage.js";

const shelfOf = (person) => new Shelf([person?.key ?? "", "preferences"]);

export function blursImages({ person, settings }) {
  return Boolean(settings?.blur_images || shelfOf(person).get("blur"));
}

export function setBlursImages({ person }, blur) {
  shelfOf(person).set("blur", blur);
}
