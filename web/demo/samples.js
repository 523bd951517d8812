// What the page's ready-made buttons send.

/** @typedef {{id: string, facts: string[], by: string[], window_seconds: number}} BatchRule */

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
export function batchEvents({ facts, by }) {
  return COMMENTS.map((comment, index) => {
    /** @param {string} name */
    const value = (name) =>
      by.includes(name) ? (COMMENTS[0][name] ?? name) : (comment[name] ?? `${name} ${index + 1}`);
    return Object.fromEntries(facts.map((name) => [name, value(name)]));
  });
}
