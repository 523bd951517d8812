// What the page's ready-made buttons send.

/**
 * @typedef {object} BatchRule
 * @property {string} id
 * @property {string[]} facts
 * @property {Record<string, string[]>} uses What the rule's ICU messages use each fact as.
 * @property {string[]} by
 * @property {number} window_seconds
 */

/** @type {Record<string, string>[]} */
const COMMENTS = [
  { actor: "Bruno", text: "Does it run small?" },
  { actor: "Carla", text: "Mine fits well." },
  { actor: "Dario", text: "Same here." },
  { actor: "Bruno", text: "Thanks, both." },
  { actor: "Elena", text: "Just ordered one." },
].map((comment) => ({ ...comment, doc: "your review" }));

export const FOR_DIGEST = [
  { title: "Order 1043 is packed", body: "It leaves tonight." },
  { title: "Order 1044 shipped", body: "It arrives on Monday." },
  { title: "Order 1045 was delivered", body: "It is with your neighbour." },
];

/**
 * The facts of five events of one batch. A team's own rule gets made-up values for its facts.
 * @param {BatchRule} rule
 */
export function batchEvents({ facts, uses, by }) {
  const now = new Date().toISOString();
  /**
   * @param {string} name
   * @param {number} index
   */
  const value = (name, index) => {
    if (uses[name].includes("number")) return index + 1;
    if (uses[name].includes("date") || uses[name].includes("time")) return now;
    return COMMENTS[index][name] ?? (by.includes(name) ? name : `${name} ${index + 1}`);
  };
  return COMMENTS.map((_, index) =>
    Object.fromEntries(facts.map((name) => [name, value(name, by.includes(name) ? 0 : index)])),
  );
}
