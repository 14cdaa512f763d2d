/* global acquireVsCodeApi, document, window */
// Shows the markup that the extension sends, and reports what the user does with it.
const vscode = acquireVsCodeApi();
const byId = (id) => document.getElementById(id);
const shown = new Map();
/** What the user has folded or unfolded, which outlasts a redraw. */
const unfolded = new Map();

function ask() {
  const trial = Object.fromEntries(
    ['name', 'namespace', 'image'].map((id) => [id, byId(id).value.trim() || undefined]),
  );
  vscode.postMessage({ question: { trial, other: byId('other').value || undefined } });
}

function redraw(element, markup) {
  if (shown.get(element) === markup) return;
  shown.set(element, markup);
  const stops = () => [...element.querySelectorAll('.cell, summary')];
  const focused = document.hasFocus() ? stops().indexOf(document.activeElement) : -1;
  element.innerHTML = markup;
  for (const details of element.querySelectorAll('details')) {
    details.open = unfolded.get(details.dataset.key) ?? details.open;
  }
  stops()[focused]?.focus();
}

function explain(cell) {
  for (const other of cell.closest('table').querySelectorAll('.cell'))
    other.tabIndex = other === cell ? 0 : -1;
  const why = cell.closest('details').querySelector('.why');
  why.replaceChildren(cell.nextElementSibling.content.cloneNode(true));
}

const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

window.addEventListener('message', ({ data: { regions, sections } }) => {
  for (const [id, markup] of Object.entries(regions)) redraw(byId(id), markup);
  for (const [id, visible] of Object.entries(sections)) byId(id).hidden = !visible;
});
document.addEventListener('input', ask);
document.addEventListener('focusin', ({ target }) => target.matches('.cell') && explain(target));
document.addEventListener('click', ({ target }) => {
  const place = target.closest('[data-place]')?.dataset.place;
  if (place) vscode.postMessage({ reveal: JSON.parse(place) });
  const details = target.closest('summary')?.parentElement;
  if (details) unfolded.set(details.dataset.key, !details.open);
});
document.addEventListener('keydown', (event) => {
  if (!event.target.matches('.cell') || !MOVES[event.key]) return;
  event.preventDefault();
  const [down, right] = MOVES[event.key];
  const { cellIndex, parentElement: row } = event.target.parentElement;
  row.closest('table').rows[row.rowIndex + down]?.cells[cellIndex + right]?.querySelector('.cell')?.focus();
});
ask();
