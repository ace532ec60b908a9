// What a person has entered and not yet sent, and the item that they were on.

import { Shelf } from "./storage.js";

const KEEP_MS = 30 * 24 * 3600_000;

export class Drafts {
  #drafts;
  #places;

  constructor({ person, project, mode }) {
    this.#drafts = new Shelf([person.key, "draft", project, mode]);
    // Each tab returns to its own item; a new tab, to the last one shown.
    this.#places = [
      new Shelf([person.key, "tab", project, mode], "sessionStorage"),
      new Shelf([person.key, "place", project, mode]),
    ];
    for (const [key, { at }] of this.#drafts.entries()) if (at < Date.now() - KEEP_MS) this.delete(key);
  }

  get(key) {
    return this.#drafts.get(key)?.draft ?? null;
  }

  set(key, draft) {
    this.#drafts.set(key, { at: Date.now(), draft });
  }

  delete(key) {
    this.#drafts.delete(key);
  }

  get isVolatile() {
    return this.#drafts.isVolatile;
  }

  get place() {
    return this.#places[0].get("key") ?? this.#places[1].get("key");
  }

  set place(key) {
    for (const shelf of this.#places) {
      if (key) shelf.set("key", key);
      else shelf.delete("key");
    }
  }
}
