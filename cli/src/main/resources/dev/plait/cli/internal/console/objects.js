// The object browser.
import {ask, byId, element, notice, row, visible} from './page.js';

const newest = {};

/** Fills a table with the first page of an answer, and with the next at each press of its button. */
async function list(id, query, toRow, onPage = () => {}, first = true) {
  const [table, more] = [byId(id), byId(`${id}-more`)];
  const turn = newest[id] = Symbol();
  more.hidden = true;
  if (first) table.replaceChildren();
  let rows;
  try {
    const page = await (await ask(`api/${id}`, query)).json();
    if (newest[id] !== turn) return;
    onPage(page);
    rows = (page.rows ?? []).map(toRow);
    more.hidden = page.next === null;
    more.onclick = () => list(id, {...query, from: page.next}, toRow, onPage, false);
  } catch (failure) {
    if (newest[id] !== turn) return;
    rows = [notice(visible(failure.message))];
  }
  table.append(...(first && !rows.length ? [notice('None')] : rows));
}

function listObjects() {
  list('objects', {prefix: byId('prefix').value}, ({name, type}) => {
    const link = element('a', '', visible(name));
    link.href = `#objects/${encodeURIComponent(name)}`;
    return row(link, ['quiet', visible(type)]);
  });
}

function listHistory(name) {
  list('history', {name, from: byId('after').value || 0},
    ({address, time, subject, event}) => row(['number', address], ['whole quiet', time],
      ['code', visible(subject === name ? event : `${subject}: ${event}`)]),
    page => byId('trimmed').textContent = page.trimmedThrough ? `History through address ${page.trimmedThrough} has been trimmed.` : '');
}

/** Shows the list, and one object if a name is given. */
export function browse(name) {
  if (!name || !newest.objects) listObjects();
  byId('prefix').oninput = listObjects;
  byId('object').hidden = !name;
  if (!name) return;
  byId('name').textContent = visible(name);
  byId('entries-part').hidden = false;
  list('entries', {name}, ({key, value}) => row(['code', key], ['code', value]), page => byId('entries-part').hidden = !page.rows);
  byId('after').onchange = () => listHistory(name);
  listHistory(name);
}
