// Sends the answers that were still in the outbox when their project was archived.

import { h } from "../dom.js";
import { ApiError, connect } from "./api.js";
import { Outbox } from "./outbox.js";

const RETRY_MS = 5_000;

export async function sendLateAnswers(root, { projects, person }, signal) {
  const outbox = new Outbox(person.key);
  const isLate = (entry) => projects.includes(entry.project);
  while (!signal.aborted) {
    const late = outbox.entries().find(isLate);
    if (!late) break;
    const post = connect({ project: late.project, person, mode: late.answer.task });
    const batch = outbox.batch();
    try {
      outbox.settle(batch, (await post("sync", { answers: batch.map(({ answer }) => answer) })).results);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
  for (const { project, message } of outbox.refused().filter(isLate))
    root.append(h("p", { role: "alert" }, `An answer in ${project} was not saved: ${message}`));
}
