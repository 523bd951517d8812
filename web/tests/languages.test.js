import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { translator } from "../src/components/languages.js";
import en from "../src/components/texts/en.js";

const FOLDER = new URL("../src/components/texts/", import.meta.url);
const shipped = async (tag) => (await import(new URL(`${tag}.js`, FOLDER))).default;

/** The names, each with its text's placeholders. */
function outline(texts) {
  if (typeof texts === "string") return texts.trim() ? texts.match(/{[^}]*}?|}/g) : "empty";
  return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, outline(text)]));
}

for (const tag of readdirSync(FOLDER).map((file) => file.replace(".js", ""))) {
  test(`${tag} is offered, and has exactly the English names and placeholders`, async () => {
    assert.deepEqual(outline(await shipped(tag)), outline(en));
    assert.deepEqual((await translator()(tag)).text, await shipped(tag));
  });
}

test("a page's language is matched by its likely subtags", async () => {
  const cases = [
    ["pt", "pt-BR", "pt"],
    ["PT-br", "pt-BR", "pt-BR"],
    ["pt-PT", "pt-BR", "pt-PT"],
    ["zh", "zh-Hans", "zh"],
    ["zh-CN", "zh-Hans", "zh-CN"],
    ["de-AT-u-hc-h12", "de", "de-AT"],
    ["en-GB", "en", "en-GB"],
    ...["zh-TW", "zh-HK", "zh-Hant", "he", "ar-Latn"].map((lang) => [lang, "en", "en"]),
    ...["", "de_DE", "{{lang}}", "constructor"].map((lang) => [lang, "en", "en"]),
  ];
  for (const [lang, file, language] of cases) {
    const expected = { text: await shipped(file), language, direction: "ltr" };
    assert.deepEqual(await translator()(lang), expected, lang);
  }
  assert.equal((await translator()("ar-EG")).direction, "rtl");
});

test("a site replaces single texts, and the closest tag wins", async () => {
  const translate = translator({
    "de-CH": { close: "Schliessen" },
    de: { close: "Zu", states: { on: "An." } },
    pt: { empty: "Nada" },
    "pt-PT": { save: "Guardar" },
    en: { empty: "All clear" },
  });
  const de = await shipped("de");
  const expected = { ...de, close: "Zu", states: { ...de.states, on: "An." } };

  assert.deepEqual((await translate("de-AT")).text, expected);
  assert.deepEqual((await translate("de-CH")).text, { ...expected, close: "Schliessen" });
  assert.deepEqual((await translate("pt-BR")).text, { ...(await shipped("pt-BR")), empty: "Nada" });
  assert.equal((await translate("pt-PT")).text.save, "Guardar");
  assert.equal(translate("en").text.empty, "All clear");
  assert.equal(translate("nl").text.empty, "All clear");
});

test("a site adds a language, whose gaps are English that runs left to right", async () => {
  const translate = translator({
    he: async () => ({ default: { close: "סגירה" } }),
    "zh-Hant": { close: "關閉" },
    nl: () => assert.fail("No page is in Dutch."),
  });

  const { text, direction } = await translate("he-IL");

  assert.deepEqual([text.close, direction], ["סגירה", "rtl"]);
  assert.equal(text.states.on, "\u2066On in this browser.\u2069");
  assert.deepEqual(translate("zh-TW").text, { ...en, close: "關閉" });
});

test("a file that fails or hangs gives English, with a warning", async ({ mock }) => {
  const warn = mock.method(console, "warn", () => {});
  mock.timers.enable({ apis: ["setTimeout"] });
  const translate = translator({ he: () => import("./none.js"), fa: () => new Promise(() => {}) });
  const english = { text: en, language: "en", direction: "ltr" };

  assert.deepEqual(await translate("he"), english);
  const hanging = translate("fa");
  mock.timers.tick(5000);
  await hanging;

  assert.deepEqual(translate("fa"), english);
  assert.match(warn.mock.calls[0].arguments[0], /could not load its texts for "he"/);
});

test("a site's mistakes are named", ({ mock }) => {
  const warn = mock.method(console, "warn", () => {});
  assert.throws(() => translator({ pt_BR: {} }), /"pt_BR" in texts is not a language tag/);

  const { text } = translator({ en: { digests: { hourly: "Hourly" }, states: "On" } })("en");

  assert.deepEqual(text, en);
  assert.match(warn.mock.calls[0].arguments[0], /"hourly"/);
  assert.match(warn.mock.calls[1].arguments[0], /"states"/);
});
