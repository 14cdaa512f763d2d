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
#picture { width: fit-content; max-width: 100%; max-height: 48vh; overflow: auto; border: 1px solid var(--line); border-radius: 4px; }
#picture table { width: auto; min-width: 0; border-collapse: separate; border-spacing: 0; table-layout: auto; }
#picture th, #picture td { padding: 2px; overflow-wrap: normal; vertical-align: middle; }
#picture thead th { z-index: 1; font-size: 0.75em; font-weight: 500; vertical-align: bottom; }
#picture thead th:first-child { left: 0; z-index: 2; padding: 0.3rem 0.5rem; }
#picture tbody th { position: sticky; left: 0; background: var(--page); font-weight: normal; }
#picture button { display: block; width: 100%; min-width: 2.4rem; padding: 0.1rem 0.2rem; border-radius: 3px; text-align: center; print-color-adjust: exact; }
#picture tbody th button { max-width: 15rem; padding-inline: 0.4rem; overflow: hidden; text-align: left; text-overflow: ellipsis; white-space: nowrap; }
#picture .few { background: color-mix(in srgb, var(--accent) 24%, var(--page)); }
#picture .many { background: var(--accent); color: var(--page); }
#picture button:hover, #picture [aria-pressed=true] { outline: 2px solid var(--text); }
#controls { display: flex; flex-wrap: wrap; gap: 0.5rem 1.25rem; align-items: center; margin: 1.25rem 0 0.75rem; }
#search { width: min(26rem, 100%); padding: 0.4rem 0.6rem; border: 1px solid var(--quiet); border-radius: 4px; background: none; color: inherit; font: inherit; }
table { width: 100%; min-width: 68rem; border-collapse: collapse; table-layout: fixed; }
.scroll { font-size: 13px; }
th, td { padding: 0.5rem 0.45rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; overflow-wrap: anywhere; unicode-bidi: isolate; }
thead th { position: sticky; top: 0; background: var(--panel); }
#entries thead th:nth-child(1) { width: 14%; }
#entries thead th:is(:nth-child(2), :nth-child(8), :nth-child(9)) { width: 9%; }
#entries thead th:nth-child(3) { width: 18%; }
#entries thead th:nth-child(5) { width: 11%; }
thead button { width: 100%; text-align: left; }
[aria-sort=ascending] button::after { content: ' ▲'; }
[aria-sort=descending] button::after { content: ' ▼'; }
tbody th { font-weight: 600; }
ul { margin: 0; padding: 0; list-style: none; }
li + li, details { margin-top: 0.25rem; }
summary { cursor: pointer; }
.expired { color: var(--bad); font-weight: 600; }
.soon { color: var(--soon); font-weight: 600; }
@media (max-width: 71rem) { .scroll { overflow-x: auto; } }
@media print { #picture { max-height: none; } #controls { display: none; } table { min-width: 0; font-size: 0.75em; } tr { break-inside: avoid; } }
`;
