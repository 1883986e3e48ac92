// The overview, and the choice of page.
import {parse, plot} from './charts.js';
import {browse} from './objects.js';
import {ask, byId, count, element, notice, row, size, time, visible} from './page.js';

const badge = state => element('span', `badge ${state}`, state);

function shards(owned) {
  const strip = element('span', 'shards whole', ...owned.map(own => element('i', own ? 'own' : '')));
  strip.title = `${owned.filter(Boolean).length} of ${owned.length}`;
  return strip;
}

function showState(state, problem) {
  byId('state').className = `badge ${state}`;
  byId('state').textContent = state;
  byId('problem').hidden = !problem;
  byId('problem').textContent = visible(problem ?? '');
}

function showStatus(status) {
  showState(status.state, status.reason);
  if (!status.cluster) return;
  const facts = {
    Store: status.cluster.slice(0, 8), Epoch: count(status.epoch), Mark: count(status.mark), Copies: status.copies,
    'Clients here': count(status.connections),
    'Disk here': size(status.diskBytes) + (status.quotaBytes ? ` of ${size(status.quotaBytes)}` : ''),
    ...(status.coldBytes && {Cold: size(status.coldBytes)}),
    ...(status.damagedEntries && {'Damaged entries': count(status.damagedEntries)}),
  };
  byId('facts').replaceChildren(...Object.entries(facts).map(([name, value]) =>
    element('div', '', element('dt', '', name), element('dd', '', value))));
  byId('cluster').hidden = !status.nodes.length;
  byId('nodes').replaceChildren(...status.nodes.map(node => row(
    ['whole', visible(node.address)], badge(node.leaving ? 'leaving' : node.state),
    node.roles.map(role => role === 'sequencer' && !node.sequencing ? 'standby sequencer' : role).join(', '),
    shards(node.ownStripes), shards(node.ownPartitions), ['number', count(node.toCopy)], ['number', size(node.diskBytes)])));
}

function showMetrics(metrics) {
  plot(metrics);
  const rows = (name, toRow) => metrics(name).sort((a, b) => b.value - a.value).map(({labels, value}) => toRow(labels, value));
  const fill = (id, found, otherwise) => byId(id).replaceChildren(...(found.length ? found : [notice(otherwise)]));
  fill('hot', rows('plait_conflicts_recent', ({object, key}, n) => row(visible(object), ['code', key], ['number', count(n)])), 'None');
  fill('held', [
    ...rows('plait_trim_held_seconds', ({by}, age) => row(visible(by), 'A snapshot', ['number', time(age)])),
    ...rows('plait_trim_held_addresses', ({by}, n) => row(visible(by), 'A backup\'s hold', ['number', `${count(n)} entries`])),
    ...rows('plait_trim_uncheckpointed_bytes', ({object}, bytes) => row(visible(object), 'No checkpoint since', ['number', size(bytes)])),
  ], 'Only the history window');
}

async function poll() {
  try {
    showStatus(await (await ask('api/status')).json());
    showMetrics(parse(await (await ask('metrics')).text()));
  } catch (failure) {
    showState('down', `This node does not answer: ${failure.message}`);
  }
  setTimeout(poll, 1000);
}

function route() {
  const [, objects, name] = location.hash.match(/^(#objects(?:\/(.*))?)?/);
  byId('overview').hidden = Boolean(objects);
  byId('browser').hidden = !objects;
  byId('to-overview').ariaCurrent = objects ? null : 'page';
  byId('to-objects').ariaCurrent = objects ? 'page' : null;
  if (objects) browse(name && decodeURIComponent(name));
}

addEventListener('hashchange', route);
poll();
route();
