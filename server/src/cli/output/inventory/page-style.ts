export const STYLE = `
:root { color-scheme: light dark; --page: #fff; --text: #1c2128; --quiet: #59636e; --line: #d5dbe1; --panel: #f3f5f7; --accent: #0b62c4; --bad: #c21f2c; --soon: #8a5a00; }
@media (prefers-color-scheme: dark) {
  :root { --page: #14181d; --text: #e4e9ee; --quiet: #9aa5b1; --line: #333c46; --panel: #1e242b; --accent: #69aefb; --bad: #ff8585; --soon: #e6b450; }
}
* { box-sizing: border-box; }
body { margin: 0; padding: 1.5rem; background: var(--page); color: var(--text); font: 14px/1.45 system-ui, sans-serif; }
h1 { margin: 0; font-size: 1.5rem; }
h2 { margin: 1.25rem 0 0.25rem; font-size: 1rem; }
p { margin: 0.25rem 0; }
small, summary, .quiet { color: var(--quiet); }
small { display: block; font-size: 0.85em; font-weight: normal; }
button { padding: 0; border: 0; background: none; color: inherit; font: inherit; cursor: pointer; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
#timeline { display: flex; gap: 2px; overflow-x: auto; padding: 3px; }
#timeline button { display: flex; flex: 1 0 4.2rem; flex-direction: column; justify-content: end; height: 6.5rem; padding: 0.25rem; border-radius: 4px; }
#timeline button:disabled { color: var(--quiet); cursor: default; }
#timeline button:enabled:hover, #timeline [aria-pressed=true] { background: var(--panel); }
#timeline [aria-pressed=true] { box-shadow: inset 0 0 0 1px var(--accent); }
#timeline i { width: 100%; height: calc(1px + var(--share, 0) * 3.2rem); background: var(--accent); print-color-adjust: exact; }
#timeline [data-period=expired] i { background: var(--bad); }
#timeline [data-period=none] i, #timeline :disabled i { background: var(--line); }
#timeline span { margin-top: 0.25rem; font-size: 0.8em; white-space: nowrap; }
#controls { display: flex; flex-wrap: wrap; gap: 0.5rem 1.25rem; align-items: center; margin: 1.25rem 0 0.75rem; }
#search { width: min(26rem, 100%); padding: 0.4rem 0.6rem; border: 1px solid var(--quiet); border-radius: 4px; background: none; color: inherit; font: inherit; }
table { width: 100%; min-width: 76rem; border-collapse: collapse; table-layout: fixed; }
th, td { padding: 0.5rem 0.6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; overflow-wrap: anywhere; unicode-bidi: isolate; }
thead th { position: sticky; top: 0; background: var(--panel); }
thead th:nth-child(1) { width: 21%; }
thead th:nth-child(2), thead th:nth-child(7), thead th:nth-child(8) { width: 8%; }
thead th:nth-child(3) { width: 22%; }
thead th:nth-child(4) { width: 13%; }
thead button { width: 100%; text-align: left; }
[aria-sort=ascending] button::after { content: ' ▲'; }
[aria-sort=descending] button::after { content: ' ▼'; }
tbody th { font-weight: 600; }
ul { margin: 0; padding: 0; list-style: none; }
li + li, details { margin-top: 0.25rem; }
summary { cursor: pointer; }
.expired { color: var(--bad); font-weight: 600; }
.soon { color: var(--soon); font-weight: 600; }
@media (max-width: 79rem) { .scroll { overflow-x: auto; } }
@media print { #controls { display: none; } table { min-width: 0; font-size: 0.75em; } tr { break-inside: avoid; } }
`;
