// The rubric's rules, as annotation/core/answers.py has them. The server checks every answer again.

export function isAnswered(value) {
  return typeof value === "string" ? value.trim() !== "" : value?.length > 0;
}

export function chosenLabels(value) {
  return [value ?? []].flat();
}

/** The questions that these answers lead to, and the answers that fit them. */
export function resolve(rubric, given) {
  const asked = [];
  const answers = {};
  for (const question of rubric.questions) {
    const { when } = question;
    if (when && !chosenLabels(answers[when.question]).some((id) => when.labels.includes(id))) continue;
    asked.push(question);
    const value = Object.hasOwn(given, question.id) ? fitting(question, given[question.id]) : null;
    if (isAnswered(value)) answers[question.id] = value;
  }
  return { asked, answers };
}

// A draft or an earlier answer may come from another version of the rubric.
function fitting(question, value) {
  if (question.type === "text") return typeof value === "string" ? value : null;
  if (question.type === "spans") return chosenLabels(value).filter((span) => span.quote);
  const known = question.labels.map(({ id }) => id).filter((id) => chosenLabels(value).includes(id));
  return question.type === "multiple" ? known : known[0];
}

export function labelOf(question, id) {
  return question.labels.find((label) => label.id === id) ?? { id, title: id, colour: "gray" };
}

export function spansIn(rubric, answers) {
  const questions = rubric.questions.filter((question) => question.type === "spans");
  return questions.flatMap(({ id }) => chosenLabels(answers[id]).filter((span) => span.quote));
}

export function mergeSpans(...lists) {
  const place = ({ message, part, start, end }) => [message, part, start, end].join();
  const spans = [...new Map(lists.flat().map((span) => [place(span), span])).values()];
  return spans.sort((a, b) => a.message - b.message || a.part - b.part || a.start - b.start);
}
