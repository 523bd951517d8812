// Chooses and loads the components' words for a page's language.

import en from "./texts/en.js";

/** @typedef {typeof en} Texts */
/** @typedef {{[Name in keyof Texts]?: Partial<Texts[Name]>}} SomeTexts */
/** @typedef {SomeTexts | (() => Promise<{default: SomeTexts}>)} TextSource */
/** @typedef {{text: Texts, language: string, direction: "ltr" | "rtl"}} Translation */

const TIMEOUT_MS = 5000;
const RTL_SCRIPTS = /Adlm|Arab|Hebr|Nkoo|Rohg|Syrc|Thaa/;

/**
 * Each path is spelt out, since not every bundler follows a computed one.
 * @type {Record<string, TextSource>}
 */
const SHIPPED = {
  en,
  ar: () => import("./texts/ar.js"),
  ca: () => import("./texts/ca.js"),
  de: () => import("./texts/de.js"),
  es: () => import("./texts/es.js"),
  fr: () => import("./texts/fr.js"),
  it: () => import("./texts/it.js"),
  ja: () => import("./texts/ja.js"),
  "pt-BR": () => import("./texts/pt-BR.js"),
  ru: () => import("./texts/ru.js"),
  "zh-Hans": () => import("./texts/zh-Hans.js"),
};

/** @param {string} tag */
function parse(tag) {
  try {
    return new Intl.Locale(tag);
  } catch {
    return undefined;
  }
}

/**
 * How well `tag` suits: 0 in another language or script, then 1 for another region, 2 for no
 * region and 3 for the same one.
 * @param {string} tag
 * @param {Intl.Locale} wanted With its likely subtags.
 */
function fit(tag, wanted) {
  const offered = new Intl.Locale(tag);
  const { language, script, region } = offered.maximize();
  if (language !== wanted.language || script !== wanted.script) return 0;
  if (region === wanted.region) return 3;
  return offered.region ? 1 : 2;
}

/**
 * @param {any} texts
 * @param {any} changes
 * @returns {any}
 */
function merge(texts, changes) {
  const merged = { ...texts };
  for (const [name, change] of Object.entries(changes)) {
    if (typeof change !== typeof texts[name]) console.warn(`Pushkeep ignores the text "${name}".`);
    else merged[name] = typeof change === "string" ? change : merge(texts[name], change ?? {});
  }
  return merged;
}

/**
 * English that keeps its own direction where it fills a gap in a right-to-left language.
 * @param {Texts} texts
 * @returns {Texts}
 */
const isolated = (texts) =>
  JSON.parse(JSON.stringify(texts), (_, text) =>
    typeof text === "string" ? `\u2066${text}\u2069` : text,
  );

/**
 * Makes the function that gives the words for a `lang` attribute: at once if they are at hand, and
 * otherwise as a promise that never rejects, after which they are.
 * @param {Record<string, TextSource>} [own] The site's texts, by language tag.
 */
export function translator(own = {}) {
  // Sorted, so that the site's `de-DE` goes over its `de`.
  const tags = Object.keys(own).sort();
  for (const tag of tags) {
    if (!parse(tag)) throw new TypeError(`"${tag}" in texts is not a language tag.`);
  }
  const sources = Object.entries(SHIPPED);
  for (const tag of tags) sources.push([tag, own[tag]]);

  /** @type {Translation} */
  const english = {
    text: typeof own.en === "object" ? merge(en, own.en) : en,
    language: "en",
    direction: "ltr",
  };
  /** @type {Map<string, Translation | Promise<Translation>>} */
  const known = new Map();

  /** @param {Intl.Locale} locale */
  function load(locale) {
    const wanted = locale.maximize();
    const layers = sources
      .filter(([tag]) => fit(tag, wanted))
      .sort(([a], [b]) => fit(a, wanted) - fit(b, wanted))
      .map(([, source]) => source);
    if (!layers.length) return english;

    const rtl = RTL_SCRIPTS.test(`${wanted.script}`);
    /** @type {(loaded: any[]) => Translation} */
    const combine = (loaded) => ({
      text: loaded.reduce(merge, rtl ? isolated(english.text) : english.text),
      language: locale.baseName,
      direction: rtl ? "rtl" : "ltr",
    });
    if (layers.every((layer) => typeof layer !== "function")) return combine(layers);

    const loading = layers.map(async (layer) =>
      typeof layer === "function" ? (await layer()).default : layer,
    );
    return new Promise((resolve, reject) => {
      const timer = setTimeout(reject, TIMEOUT_MS, "timeout");
      Promise.all(loading)
        .then(combine)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    })
      .catch((error) => {
        console.warn(`Pushkeep could not load its texts for "${locale}".`, error);
        return english;
      })
      .then((/** @type {Translation} */ translation) => {
        known.set(locale.baseName, translation);
        return translation;
      });
  }

  return (/** @type {string} */ lang) => {
    const locale = parse(lang) ?? new Intl.Locale("en");
    const translation = known.get(locale.baseName) ?? load(locale);
    known.set(locale.baseName, translation);
    return translation;
  };
}
