// What all parts of the console share. Stored text reaches the page only as text nodes, never as markup.

export const byId = id => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** A cell is its content, or a pair of class and content. */
export const row = (...cells) =>
  element('tr', '', ...cells.map(cell => Array.isArray(cell) ? element('td', ...cell) : element('td', '', cell)));

export function notice(text) {
  const cell = element('td', 'quiet', text);
  cell.colSpan = 9;
  return element('tr', '', cell);
}

/** Shows the characters that are invisible, or that would turn the text around. */
export const visible = text =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, c => '\\u' + c.codePointAt(0).toString(16).padStart(4, '0'));

export async function ask(path, query = {}) {
  const answer = await fetch(`${path}?${new URLSearchParams(query)}`, {signal: AbortSignal.timeout(30000)});
  if (!answer.ok) throw new Error(await answer.text());
  return answer;
}

export const count = value => value.toLocaleString('en', {maximumFractionDigits: value < 10 ? 1 : 0});

export function size(bytes) {
  const power = Math.min(4, Math.max(0, Math.floor(Math.log2(bytes) / 10)));
  return `${count(bytes / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

export function time(seconds) {
  const [unit, name] = [[86400, 'd'], [3600, 'h'], [60, 'min'], [1, 's'], [1e-3, 'ms']].find(([least]) => seconds >= least) ?? [1e-6, 'µs'];
  return `${count(seconds / unit)} ${name}`;
}
