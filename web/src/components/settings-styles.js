// The rules that only the settings panel needs.

import { lazySheet } from "./styles.js";

export const settingsSheet = lazySheet(`
select { appearance: none; max-width: 55%; padding-inline-end: 30px; text-overflow: ellipsis;
  background: linear-gradient(45deg, #0000 50%, var(--_muted) 0) right 17px center / 5px 5px,
    linear-gradient(135deg, var(--_muted) 50%, #0000 0) right 12px center / 5px 5px
    var(--_background); background-repeat: no-repeat }
[dir=rtl] select { background-position: 12px center, 17px center }
[dir=rtl] input { text-align: right }
[aria-invalid=true] { border-color: var(--_danger) }
.danger { color: var(--_danger) }
[role=switch] { appearance: none; flex: none; width: 40px; min-height: 24px; padding: 3px;
  border-color: var(--_muted); border-radius: 12px; background: var(--_surface); cursor: pointer }
[role=switch]::before { content: ""; display: block; width: 16px; height: 16px; border-radius: 50%;
  background: var(--_muted) }
[role=switch]:checked { background: var(--_accent); border-color: #0000 }
[role=switch]:checked::before { margin-inline-start: 16px; background: var(--_on-accent) }
@media (forced-colors: active) { [role=switch], select { appearance: auto } }

.settings pushkeep-opt-in { padding: 0; background: none; border: 0 }
section { padding: 16px 20px }
section:not(.settings > :last-child) { border-bottom: 1px solid var(--_border) }
.settings [hidden] { display: none }
.settings .notice { border-radius: var(--_radius) }
.settings:has(> [hidden]) > section { border: 0 }
section h2 { margin-bottom: 6px }
.kind + .kind { border-top: 1px solid var(--_border) }
.channels { display: grid; grid-template-columns: minmax(0, 9.5em) minmax(50%, 1fr); gap: 6px;
  padding-bottom: 8px }
.channels label { display: flex; align-items: center; gap: 8px; min-height: 44px; line-height: 1.2 }
.channels label:not(:has(small:empty)) { color: var(--_muted) }
.channels label:not(:has(small:empty)) :checked { background: var(--_muted) }
.hours label { flex: 1; display: grid; gap: 4px; color: var(--_muted) }
.hours input { color: var(--_text) }
.hours { flex-wrap: wrap; gap: 8px 12px }
.saved { float: inline-end }
.saved span { animation: leave 0s 6s forwards }
@keyframes leave { to { opacity: 0 } }
@media (max-width: 480px) { select, input { font-size: 16px } }`);
