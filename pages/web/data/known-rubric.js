// The rubric that a person last worked with. It is stored, since habits outlast a reload.

import { Shelf } from "./storage.js";

export class KnownRubric {
  #shelf;
  #rubric;

  constructor({ person, project, rubric }) {
    this.#shelf = new Shelf([person.key, "rubric", project]);
    const stored = this.#shelf.get("known");
    this.rubric = stored?.version < rubric.version ? stored : rubric;
  }

  get rubric() {
    return this.#rubric;
  }

  set rubric(rubric) {
    this.#rubric = rubric;
    this.#shelf.set("known", rubric);
  }
}
