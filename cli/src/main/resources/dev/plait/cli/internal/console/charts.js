// Live charts of this node, from the difference between two readings of /metrics.
import {byId, count, element, size, time} from './page.js';

const POINTS = 120;
const SVG = 'http://www.w3.org/2000/svg';

/** Reads Prometheus's text format into a function from a name and wanted labels to samples. */
export function parse(text) {
  const samples = [...text.matchAll(/^(\w+)(?:\{([^\n]*)\})? (\S+)$/gm)].map(([, name, labels = '', value]) => ({
    name,
    value: Number(value),
    labels: Object.fromEntries([...labels.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/gs)]
      .map(([, key, quoted]) => [key, quoted.replace(/\\(.)/g, (_, c) => c === 'n' ? '\n' : c)])),
  }));
  return (name, wanted = () => true) => samples.filter(sample => sample.name === name && wanted(sample.labels));
}

const sum = samples => samples.reduce((total, sample) => total + sample.value, 0);
const isWrite = labels => labels.kind === 'write';
const isRead = labels => labels.kind === 'read' || labels.kind === 'call';

/** The bound of the bucket that holds the 99th percentile. */
function p99(gain, now, kind) {
  const bounds = [...new Set(now('plait_requests_seconds_bucket').map(sample => sample.labels.le))].filter(le => le !== '+Inf');
  const all = gain('plait_requests_seconds_count', kind);
  const enough = le => gain('plait_requests_seconds_bucket', labels => kind(labels) && labels.le === le) >= 0.99 * all;
  return all ? Number(bounds.find(enough) ?? bounds.at(-1)) : 0;
}

const charts = [
  ['Requests a second', count, {
    writes: gain => gain('plait_requests_seconds_count', isWrite),
    reads: gain => gain('plait_requests_seconds_count', isRead),
  }],
  ['99% are answered within', seconds => seconds ? time(seconds) : '–', {
    writes: (gain, now) => p99(gain, now, isWrite),
    reads: (gain, now) => p99(gain, now, isRead),
  }],
  ['Turned down a second', count, {aborts: gain => gain('plait_aborts_total'), refusals: gain => gain('plait_refusals_total')}],
  ['Disk and heap', size, {
    disk: (gain, now) => sum(now('plait_disk_bytes')),
    heap: (gain, now) => sum(now('jvm_memory_used_bytes', labels => labels.area === 'heap')),
  }],
].map(([title, format, measures]) => {
  const plot = document.createElementNS(SVG, 'svg');
  plot.setAttribute('viewBox', `0 0 ${POINTS - 1} 100`);
  plot.setAttribute('preserveAspectRatio', 'none');
  const series = Object.entries(measures).map(([name, measure], i) => {
    const line = plot.appendChild(document.createElementNS(SVG, 'polyline'));
    line.setAttribute('class', `series-${i}`);
    return {name, measure, line, values: [], legend: element('span', `series-${i}`, name)};
  });
  const top = element('span', '');
  byId('charts').append(element('section', '', element('h2', '', title), element('p', 'legend', ...series.map(one => one.legend)),
    plot, element('p', 'scale', element('span', '', 'last 2 min'), top)));
  return {format, series, top};
});

let previous;

export function plot(now) {
  const [before, seconds] = [previous?.reading, (performance.now() - previous?.millis) / 1000];
  previous = {reading: now, millis: performance.now()};
  if (!before) return;
  // A node that has restarted counts from zero again.
  const gain = (name, wanted) => Math.max(0, sum(now(name, wanted)) - sum(before(name, wanted))) / seconds;
  for (const {format, series, top} of charts) {
    series.forEach(one => one.values = [...one.values, one.measure(gain, now)].slice(-POINTS));
    const highest = Math.max(...series.flatMap(one => one.values));
    top.textContent = `peak ${format(highest)}`;
    for (const {name, line, values, legend} of series) {
      legend.textContent = `${name} ${format(values.at(-1))}`;
      line.setAttribute('points', values.map((value, i) => `${POINTS - values.length + i},${98 - 94 * value / (highest || 1)}`).join(' '));
    }
  }
}
