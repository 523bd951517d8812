/**
 * Private variables, each falling back from the public one of the same name.
 * @param {Record<string, string>} colours
 */
const palette = (colours) =>
  Object.entries(colours)
    .map(([name, colour]) => `--_${name}: var(--pushkeep-${name}, ${colour});`)
    .join("");

const light = palette({
  background: "#fff",
  surface: "#f4f5f8",
  text: "#171a23",
  muted: "#5b6272",
  border: "#e0e3ea",
  accent: "#4545d8",
  "on-accent": "#fff",
  danger: "#c1272d",
});

const dark = palette({
  background: "#181a21",
  surface: "#22252f",
  text: "#edeef3",
  muted: "#a2a8b8",
  border: "#31353f",
  accent: "#a2a6ff",
  "on-accent": "#14152b",
  danger: "#ff9393",
});

const rules = `
:host { ${light} --_radius: var(--pushkeep-radius, 12px); display: block; color-scheme: light;
  color: var(--_text); font-family: var(--pushkeep-font, inherit);
  font-size: var(--pushkeep-font-size, .875rem); line-height: 1.45; text-align: start }
:host([theme=dark]) { ${dark} color-scheme: dark }
@media (prefers-color-scheme: dark) { :host(:not([theme=light])) { ${dark} color-scheme: dark } }
:host(pushkeep-bell) { display: inline-block; min-width: 40px; min-height: 40px; color: inherit }
:host([hidden]), .tabs[hidden] { display: none }
* { box-sizing: border-box; margin: 0 }
ul { padding: 0; list-style: none }
h2 { font-size: 1.07em; font-weight: 600 }
b { font-weight: 500 }
small, time { font-size: .9em; color: var(--_muted) }
small time { font-size: 1em }
svg { width: 18px; fill: none; stroke: currentColor; stroke-width: 1.8; stroke-linecap: round;
  stroke-linejoin: round }
:focus-visible { outline: 2px solid var(--_accent); outline-offset: 2px }
[tabindex="-1"] { outline: 0 }
.grow { flex: 1; min-width: 0; overflow-wrap: anywhere }
.grow small { display: block }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
.notice { padding: 8px 16px; color: var(--_danger); background: var(--_surface) }

button, select, input { min-height: 36px; padding: 0 12px; font: inherit; color: inherit;
  background: var(--_background); border: 1px solid var(--_border);
  border-radius: calc(var(--_radius) * .67) }
button { flex: none; font-weight: 500; cursor: pointer }
button:hover { background: var(--_surface) }
[aria-disabled=true], :disabled { opacity: .55; cursor: default }
.primary, .primary:hover { color: var(--_on-accent); background: var(--_accent); border: 0 }
.link { padding: 0 8px; color: var(--_accent); background: none; border: 0 }
.icon { display: grid; place-items: center; position: relative; width: 36px; padding: 0;
  color: var(--_muted); background: none; border: 0 }

.bell { width: 40px; height: 40px; color: inherit }
.bell:hover { background: #8882 }
.bell svg { width: 22px }
.badge:empty { display: none }
.badge { position: absolute; top: 0; inset-inline-start: 20px; min-width: 18px; padding: 0 5px;
  font-size: 11px; font-weight: 700; line-height: 18px; border-radius: 9px;
  color: var(--_on-accent); background: var(--_accent) }
.unknown { color: var(--_background); background: var(--_muted) }
dialog { inset: var(--offset) auto auto var(--left); width: 400px; max-width: none; padding: 0;
  color: var(--_text); background: none; border: 0; border-radius: var(--_radius);
  box-shadow: 0 12px 40px #0003; --_height: min(560px, 100dvh - var(--offset) - 16px) }
dialog.upwards { inset-block: auto var(--offset) }
dialog::backdrop { background: none }

.inbox, .settings, :host(pushkeep-opt-in) { background: var(--_background);
  border: 1px solid var(--_border); border-radius: var(--_radius) }
.inbox { display: flex; flex-direction: column; overflow: hidden;
  max-height: var(--_height, var(--pushkeep-inbox-height, none)) }
header { display: flex; align-items: center; min-height: 44px; padding: 8px 8px 0;
  padding-inline-start: 16px }
header h2 { flex: 1 }
header .link { flex: initial }
.tabs { display: flex; padding: 0 8px; border-bottom: 1px solid var(--_border) }
.tabs button { padding: 0 8px; color: var(--_muted); border: 0; border-radius: 0 }
.tabs [aria-pressed=true] { color: var(--_text); border-bottom: 2px solid var(--_accent) }
.scroll { overflow: auto; overscroll-behavior: contain }
.scroll li { position: relative; display: flex; align-items: start; padding: 12px 16px 4px;
  padding-inline-start: 32px }
.scroll li + li, .more { border-top: 1px solid var(--_border) }
.scroll li:hover, .scroll li:focus-visible { background: var(--_surface) }
.scroll li:focus-visible { outline: 2px solid var(--_accent); outline-offset: -2px }
li:has(a.title) { cursor: pointer }
li a { display: block; color: inherit; text-decoration: none }
li p { color: var(--_muted); white-space: pre-line }
.cut { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3; overflow: hidden }
footer, .tools { display: flex; align-items: center }
.tools { margin-inline: auto -8px }
@media not (any-pointer: coarse) { li:not(:hover, :focus-within) .tools { opacity: 0 } }
.scroll .deleted { align-items: center; padding-top: 4px; color: var(--_muted) }
.unread .title { font-weight: 600 }
li img { display: block; width: 100%; aspect-ratio: 2; max-width: 400px; margin: 8px 0 4px;
  object-fit: cover; border-radius: calc(var(--_radius) * .67) }
li > img { width: 36px; aspect-ratio: 1; margin: 2px 0; margin-inline-end: 12px }
li .row { max-width: 400px; padding-bottom: 0 }
li .row a { flex: auto; position: relative; padding: 7px 8px; text-align: center;
  color: var(--_accent); border: 1px solid var(--_border);
  border-radius: calc(var(--_radius) * .67) }
.unread::before, [data-state]::before { content: ""; position: absolute; top: 18px;
  inset-inline-start: 15px; border: 4px solid var(--_accent); border-radius: 50% }
[data-severity=warning]::before { border-color: #d98a00 }
[data-severity=critical]::before { border-color: var(--_danger) }
.more { width: 100%; min-height: 44px; border-radius: 0; outline-offset: -3px }
.empty { display: grid; justify-items: center; gap: 8px; padding: 48px 16px; color: var(--_muted) }
.empty svg { width: 32px; stroke-width: 1.3 }

:host(pushkeep-opt-in) { padding: 16px 20px }
.opt-in { display: flex; flex-wrap: wrap; align-items: center; gap: 10px 0 }
[data-state] { flex: 1 1 200px; position: relative; padding-inline: 16px }
[data-state]::before { top: .45em; inset-inline-start: 0; border-color: var(--_muted) }
[data-state=on]::before { border-color: #1a9d5c }
[data-state=denied]::before, [data-state$=error]::before { border-color: var(--_danger) }
.opt-in > :has(.explanation) { width: 100% }
.buttons { display: flex; flex-wrap: wrap; gap: 8px }
.explanation { padding: 12px 14px; background: var(--_surface); border-radius: var(--_radius) }
.explanation ul { margin: 8px 0 }
.explanation li { display: flex; align-items: baseline; justify-content: space-between; gap: 12px;
  padding: 5px 0; border-top: 1px solid var(--_border) }
.row { display: flex; align-items: center; gap: 12px; padding: 7px 0 }
.actions { flex-wrap: wrap; gap: 8px 12px }

@media (max-width: 480px) {
  dialog[open] { inset: auto 0 0; width: 100%; max-height: none; --_height: 85dvh }
  dialog::backdrop { background: #0007 }
  button, select, input { min-height: 44px }
  li .row a { padding: 11px 8px }
}`;

/**
 * A constructed sheet needs no 'unsafe-inline' in the site's Content Security Policy. It is made at
 * first use, since a server has no such class.
 * @param {string} text
 */
export function lazySheet(text) {
  /** @type {CSSStyleSheet | undefined} */
  let sheet;
  return () => {
    if (!sheet) {
      sheet = new CSSStyleSheet();
      sheet.replaceSync(text);
    }
    return sheet;
  };
}

export const styleSheet = lazySheet(rules);
