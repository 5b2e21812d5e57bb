'use strict';
// Draws the report from the JSON in the page. Text reaches the document only as text nodes.

const dataOf = (name) => document.querySelectorAll(`script.${name}`);
const report = JSON.parse(dataOf('report')[0].textContent);
const extras = JSON.parse(dataOf('extras')[0].textContent);
const fileIndexes = new Map(report.files.map((file, index) => [file.file, index]));
const changedLines = report.patch ? report.patch.lines : [];
const view = document.getElementById('view');

// As in write_html.c.
const MARK_RAN = 1, MARK_PARTIAL = 2, MARK_ERROR = 4;
const PAGE_SIZE = 100, CHUNK_LINES = 100, LINE_HEIGHT = 20;

report.frontier.forEach((blocker, index) => { blocker.rank = index + 1; });

// Elements and words.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

// `name` is a tag with its classes, as 'div.card'. Attributes are optional, and empty children skipped.
function el(name, ...children) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};

  if (classes.length) element.className = classes.join(' ');
  return fill(element, attributes, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

const plainFormat = new Intl.NumberFormat('en');
const shortFormat = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});
const number = (value) => plainFormat.format(value);
const short = (value) => shortFormat.format(value);
const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
const fraction = ({covered, total}) => (total ? covered / total : 0);
// Rounded down, so that 100% means all.
const percent = (tally) => `${(Math.floor(1000 * tally.covered / (tally.total || 1)) / 10).toFixed(1)}%`;
const baseName = (path) => path.slice(path.lastIndexOf('/') + 1);
const letterOf = (folder) => (folder < 26 ? String.fromCharCode(65 + folder) : `${folder + 1}`);

const card = (title, ...children) => el('section.card', el('h2', title), children);
const chip = (tone, text) => el(`span.chip.${tone}`, text);
const bar = (share) => el('div.bar', el('div', {style: `width: ${100 * share}%`}));

function placeLink({file, line, module, offset}, isItem = true) {
  if (!line) return module ? el('span', `${module}+0x${offset.toString(16)}`) : '';
  if (!fileIndexes.has(file)) return el('span', `${file}:${line}`);
  return el('a', {href: `#source/${fileIndexes.get(file)}/${line}`, 'data-item': isItem}, `${file}:${line}`);
}

// Adds the items to `holder` a page at a time, and returns the button that adds the next.
function paged(holder, items, draw, size = PAGE_SIZE) {
  const button = el('button.more', {type: 'button', click: addPage});
  let shown = 0;

  function addPage() {
    holder.append(...items.slice(shown, shown + size).map(draw));
    shown += size;
    size = PAGE_SIZE;
    button.hidden = shown >= items.length;
    button.textContent = `Show more (${number(items.length - shown)} left)`;
  }
  addPage();
  return button;
}

// A heading that starts with '#' is of a column of numbers.
function table(headings, items, cells, size) {
  const cell = (tag, content, column) => el(headings[column][0] === '#' ? `${tag}.number` : tag, content);
  const body = el('tbody');
  const more = paged(body, items, (item) => el('tr', cells(item).map((content, i) => cell('td', content, i))), size);
  const head = el('thead', el('tr', headings.map((text, i) => cell('th', text.replace('#', ''), i))));

  return [el('table', head, body), more];
}

// A search box, and a holder that `draw` fills with the items that match it.
function filtered(label, items, textOf, draw) {
  const holder = el('div');
  const input = el('input', {type: 'search', placeholder: label, 'aria-label': label, input: update});

  function update() {
    const words = input.value.toLowerCase().split(/\s+/);
    const matches = items.filter((item) => words.every((word) => textOf(item).toLowerCase().includes(word)));

    holder.replaceChildren();
    fill(holder, {}, [matches.length ? draw(matches) : el('p.soft', 'Nothing matches.')]);
  }
  update();
  return [el('div.controls', input), holder];
}

// Plots.

// Round values from 0 to at least `most`.
function ticksTo(most, leastStep) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / 4, leastStep)));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size * 5 >= most);

  return Array.from({length: Math.max(Math.ceil(most / step), 1) + 1}, (_, i) => i * step);
}

function plot(title, series, width) {
  const height = 150, left = 38, right = width - 14, top = 8, bottom = height - 20;
  const mostOf = (name) => Math.max(...extras.timelines.map((timeline) => Math.max(0, ...timeline[name])));
  const seconds = mostOf('seconds');
  const [unit, unitName] = seconds > 10800 ? [3600, 'h'] : seconds > 300 ? [60, 'min'] : [1, 's'];
  const times = ticksTo(seconds / unit, 0.01), values = ticksTo(mostOf(series), 1);
  const x = (time) => left + (right - left) * time / unit / times.at(-1);
  const y = (value) => bottom - (bottom - top) * value / values.at(-1);

  const curve = (timeline, index) => svg('g', {class: `series-${index % 5}`},
    svg('path', {d: timeline.seconds.map((time, i) => `${i ? 'L' : 'M'}${x(time)},${y(timeline[series][i])}`).join('')}),
    timeline.seconds.map((time, i) => timeline.findings[i] > (timeline.findings[i - 1] ?? 0) &&
      svg('circle', {cx: x(time), cy: y(timeline[series][i]), r: 4.5}, svg('title', {}, `A finding at ${time} s`))));
  const label = `${title}: up to ${number(mostOf(series))} in ${count(Math.round(seconds), 'second')}`;

  return card(title,
    svg('svg', {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': label},
      values.map((value) => [
        svg('line', {x1: left, x2: right, y1: y(value), y2: y(value)}),
        svg('text', {x: left - 6, y: y(value) + 4, 'text-anchor': 'end'}, short(value))]),
      times.map((time) => svg('text', {x: x(time * unit), y: height - 4, 'text-anchor': 'middle'},
        `${short(time)} ${unitName}`)),
      extras.timelines.map(curve)),
    el('div.legend',
      report.campaigns.length > 1 && report.campaigns.map(({folder}, i) =>
        extras.timelines[i].seconds.length > 0 && el(`span.series-${i % 5}`, `\u2501 ${folder}`)),
      mostOf('findings') > 0 && el('span.series-4', '\u25cf finding')));
}

function plots() {
  const has = (series) => extras.timelines.some((timeline) => timeline[series].some((value) => value > 0));
  const wanted = [
    has('edges') && ['Edges over time', 'edges'],
    (report.patch || has('patch_hits')) && has('edges') && ['Patch hits over time', 'patch_hits'],
    has('patch_reached') && ['Changed blocks reached', 'patch_reached'],
  ].filter(Boolean);
  const width = Math.max(Math.min(view.clientWidth - 40, 1160) / wanted.length - 44, 280);

  return wanted.length > 0 && el('div.row.plots', wanted.map(([title, series]) => plot(title, series, width)));
}

// Blockers.

const DEPENDENCES = {
  input: ['good', 'depends on the input'],
  setting: ['warn', 'seems to be a setting'],
  allocation: ['plain', 'needs a failed allocation'],
};

const dependenceChip = ({depends_on: name}) => DEPENDENCES[name] && chip(...DEPENDENCES[name]);

function blockerFacts(blocker) {
  const {description, tries, inputs, wanted, closest, option} = blocker;

  return [
    description, inputs ? ` in ${count(tries, 'try', 'tries')} by ${count(inputs, 'input')}` : ' at start-up',
    wanted && ['; wants ', el('code', wanted), ', closest ', el('code', closest)],
    option && ['; may need the option ', el('code', option)],
  ];
}

function blockerRow(blocker, most, isBrief) {
  return el('div.blocker',
    el('div.rank', blocker.rank),
    el('div',
      el('div', placeLink(blocker), ' ', el('strong', blocker.function), ' ', dependenceChip(blocker)),
      blocker.code && el('pre', blocker.code),
      el('div.facts', blockerFacts(blocker)),
      !isBrief && blocker.nearest_input && el('div.facts', 'nearest input ', el('code', blocker.nearest_input))),
    el('div.behind', el('strong', number(blocker.behind)), el('span.soft', ' behind'), bar(blocker.behind / most),
      blocker.error_handling > 0 && el('div.facts', `${number(blocker.error_handling)} for errors`)));
}

function blockerList(blockers, isBrief) {
  const most = blockers.reduce((largest, {behind}) => Math.max(largest, behind), 1);
  const holder = el('div');

  return [holder, paged(holder, blockers, (blocker) => blockerRow(blocker, most, isBrief))];
}

const NO_BLOCKERS = 'Every branch that was reached went all its ways.';

function blockersView() {
  const textOf = (blocker) =>
    `${blocker.file}:${blocker.line} ${blocker.function} ${blocker.code ?? ''} ${DEPENDENCES[blocker.depends_on]?.[1] ?? ''}`;

  return el('div.page', card('Blockers',
    el('p.soft', 'Branches that never went one of their ways, by the unreached blocks behind them. ',
      'Error handling counts for less, and so does code that a better blocker leads to as well.'),
    report.frontier.length ?
      filtered('Filter by file, function, code, "input" or "setting"', report.frontier, textOf, (list) => blockerList(list, false)) :
      el('p', NO_BLOCKERS)));
}

// The other sections.

function figure(title, value, detail, share) {
  return el('section.card.figure', el('h2', title), el('strong', value), el('span.soft', detail),
    share !== undefined && bar(share));
}

function tallyFigure(title, tally) {
  return tally.total > 0 &&
    figure(title, percent(tally), `${number(tally.covered)} of ${number(tally.total)}`, fraction(tally));
}

function patchTally() {
  const withCode = changedLines.filter(({status}) => status !== 'no-code');

  return {covered: withCode.filter(({status}) => status === 'reached').length, total: withCode.length};
}

function campaignsCard() {
  const several = report.campaigns.length > 1;
  const headings = ['Folder', 'Command', '#Seconds', '#Runs', '#Inputs', '#Edges'];

  return card(several ? 'What each folder adds' : 'Campaign',
    table(several ? [...headings, '#Added', '#Only here'] : headings, report.campaigns, (campaign) => [
      [several && el('span.key', `${letterOf(report.campaigns.indexOf(campaign))} `), campaign.folder],
      el('code', campaign.command.join(' ')),
      typeof campaign.seconds === 'number' ? number(Math.round(campaign.seconds)) : '',
      typeof campaign.execs === 'number' ? short(campaign.execs) : '',
      number(campaign.inputs), number(campaign.covered.edges),
      ...(several ? [number(campaign.added.edges), number(campaign.alone.edges)] : [])]));
}

function overviewView() {
  return el('div.page',
    report.warnings.map((warning) => el('p.warning', warning)),
    el('div.row',
      figure('Findings', number(report.findings.length), `in ${count(report.inputs, 'input')}`),
      tallyFigure('Changed lines reached', patchTally()),
      tallyFigure('Edges', report.edges), tallyFigure('Lines', report.lines), tallyFigure('Functions', report.functions)),
    plots(),
    card('Top blockers', report.frontier.length ? blockerList(report.frontier.slice(0, 5), true) : el('p', NO_BLOCKERS)),
    campaignsCard());
}

function differencesCard(title, differences) {
  return differences.length > 0 && card(title, differences.map((difference) => el('details', {open: true},
    el('summary', {'data-item': true}, el('strong', difference.id), ' ',
      difference.site && placeLink(difference.site, false), ' ',
      difference.refused_seed && chip('warn', 'a seed is now refused')),
    el('pre', ['base', 'head', 'input', 'refused_seed'].filter((key) => difference[key])
      .map((key) => `${key.replace('_', ' ')}: ${difference[key]}`).join('\n')))));
}

function findingsView() {
  return el('div.page', card('Findings',
    report.findings.length ? report.findings.map((finding, index) => el('details', {open: index === 0},
      el('summary', {'data-item': true}, el('strong', finding.kind ?? finding.id),
        finding.function && ` in ${finding.function}`, ' ', placeLink(finding, false), ' ',
        finding.standing && chip(finding.standing === 'existing' ? 'plain' : 'bad', finding.standing.replace('_', ' ')), ' ',
        !finding.still_fails && chip('plain', 'did not fail this time')),
      el('pre', extras.finding_texts[index]))) : el('p', 'There are none.')),
    differencesCard('Changed behaviour', extras.behavior), differencesCard('Slowdowns', extras.slowdowns));
}

const STATUS_TONES = {reached: 'good', blocked: 'bad', 'not-called': 'warn', 'not-compiled': 'plain'};

function whyOf(line) {
  if (line.status === 'reached') return line.input ? ['by ', el('code', line.input)] : 'at start-up';
  if (line.blocker) return ['at ', placeLink(line.blocker, false), ': ', blockerFacts(line.blocker), ' ', dependenceChip(line.blocker)];
  return line.status === 'not-called' ? 'nothing leads from the harness to its function' : 'it is not in this program';
}

function patchView() {
  if (!report.patch)
    return el('div.page', card('Patch', el('p', 'This report has no change. Name one with --patch.')));

  const order = Object.keys(STATUS_TONES);
  const rank = ({status}) => (status === 'reached' ? order.length : order.indexOf(status));
  const lines = changedLines.filter(({status}) => status !== 'no-code').sort((a, b) => rank(a) - rank(b));
  const {covered, total} = patchTally();

  return el('div.page', card(`Patch: ${report.patch.name}`,
    el('p.soft', `${number(covered)} of ${count(total, 'changed line')} with code ran.`),
    total > 0 && filtered('Filter by file or status', lines, ({file, line, status}) => `${file}:${line} ${status}`,
      (list) => table(['Line', 'Status', 'Code'], list, (line) => [
        placeLink(line), chip(STATUS_TONES[line.status], line.status),
        [line.deletion && el('span.soft', 'deletion above '), el('code', line.code), el('div.facts', whyOf(line))]]))));
}

function functionsView() {
  const named = (item) => [el('code', item.function), placeLink(item)];
  const textOf = (item) => `${item.file} ${item.function}`;

  return el('div.page',
    card('Never called',
      el('p.soft', 'Nothing that has run leads to these, so only another harness can reach them.'),
      report.uncalled.length ? filtered('Filter by file or function', report.uncalled, textOf,
        (list) => table(['Function', 'Place', '#Own blocks', '#With its callees'], list,
          (item) => [...named(item), number(item.blocks), number(item.behind)], 15)) : el('p', 'There are none.')),
    report.campaigns.map(({folder, alone_in: functions}) => functions.length > 0 && card(`Only in ${folder}`,
      table(['Function', 'Place', '#Blocks', '#Edges'], functions,
        (item) => [...named(item), number(item.blocks), number(item.edges)], 15))),
    report.hidden_edges.length > 0 && card('Calls and jumps through pointers',
      table(['From', 'Place', 'To', 'Place'], report.hidden_edges, (edge) => [...named(edge), ...named(edge.to)], 15)));
}

// Annotated source.

// Notes to show under the lines of a file, by line.
function notesFor(name, invariants) {
  const notes = new Map();
  const add = (line, kind, ...content) => notes.set(line, [...notes.get(line) ?? [], {kind, content}]);
  const here = (items) => items.filter(({file}) => file === name);

  for (const finding of here(report.findings))
    add(finding.line, 'finding', el('a', {href: '#findings'}, `Finding: ${finding.kind}`));
  for (const line of here(changedLines))
    if (line.status !== 'reached' && line.status !== 'no-code')
      add(line.line, 'patch', el('strong', `Changed, ${line.status}`), ' ', whyOf(line));
  // The many that guard a line or two of error handling would bury the rest.
  for (const blocker of here(report.frontier))
    if (blocker.rank <= PAGE_SIZE)
      add(blocker.line, 'blocking', el('strong', `Blocker ${blocker.rank}, ${number(blocker.behind)} behind: `),
        blockerFacts(blocker), ' ', dependenceChip(blocker));
  for (const [line, claim] of invariants) {
    const last = notes.get(line)?.at(-1);

    if (last?.kind === 'invariant') last.content.push(', ', el('code', claim));
    else add(line, 'invariant', el('span.soft', 'Likely invariants: '), el('code', claim));
  }
  return notes;
}

function sourceLine(at, text, facts, change, notes) {
  const [, flags, hits, input, folder] = facts ?? [at, 0, null, -1, -1];
  const state = !facts ? 'plain' : flags & MARK_PARTIAL ? 'partial' : flags & MARK_RAN ? 'ran' : 'missed';
  const marks = [change && (change.deletion ? '\u2212' : '+'), flags & MARK_ERROR && '!', folder >= 0 && letterOf(folder)].filter(Boolean);
  const attributes = {
    id: `line-${at}`, tabindex: -1, title: input >= 0 && `Run by ${extras.inputs[input]}`,
    'data-item': Boolean(change) || notes.some(({kind}) => kind !== 'invariant'),
  };

  return [
    el(`div.line.${state}${change ? '.changed' : ''}`, attributes,
      el('span.at', at), el('span.hits', facts && `${state === 'partial' ? '~' : ''}${short(hits)}`),
      el('span.marks', marks), el('code', text)),
    notes.map(({kind, content}) => el(`div.note.${kind}`, el('div', content)))];
}

function listing(file, index) {
  const source = JSON.parse(dataOf('source')[index].textContent);
  const texts = source.text.split('\n').slice(0, -1);
  const facts = new Map(source.lines.map((line) => [line[0], line]));
  const changed = new Map(changedLines.filter((line) => line.file === file.file).map((line) => [line.line, line]));
  const notes = notesFor(file.file, source.invariants);
  // Past the end of the text, only the lines that have code.
  const numbers = [...texts.map((_, i) => i + 1), ...[...facts.keys()].filter((at) => at > texts.length)];
  const holder = el('div.listing', {tabindex: 0, role: 'region', 'aria-label': file.file});

  for (let first = 0; first < numbers.length; first += CHUNK_LINES) {
    const some = numbers.slice(first, first + CHUNK_LINES);

    holder.append(el('div.chunk', {style: `contain-intrinsic-size: auto ${some.length * LINE_HEIGHT}px`},
      some.map((at) => sourceLine(at, texts[at - 1], facts.get(at), changed.get(at), notes.get(at) ?? []))));
  }
  return holder;
}

const SOURCE_WARNINGS = {
  missing: 'This file is missing or unreadable, so only its line numbers are shown.',
  changed: 'This file has changed since the program was built, so the marks may be on the wrong lines.',
};

function fileList(current) {
  const files = report.files
    .map(({file, lines}, index) => ({file, lines, index, folder: file.slice(0, file.lastIndexOf('/') + 1)}))
    .sort((a, b) => a.folder.localeCompare(b.folder) || a.file.localeCompare(b.file));

  return el('nav.files', {'aria-label': 'Files'}, filtered('Filter files', files, ({file}) => file,
    (list) => list.map(({file, lines, index, folder}, i) => [
      folder !== (list[i - 1]?.folder ?? '') && el('div.folder', folder),
      el('a', {href: `#source/${index}`, 'aria-current': index === current && 'page'},
        el('span.soft', percent(lines)), baseName(file), bar(fraction(lines)))])));
}

function sourceView(wanted) {
  const interesting = [...changedLines, ...report.frontier].find(({file}) => fileIndexes.has(file));
  const index = report.files[wanted] ? wanted : fileIndexes.get(interesting?.file) ?? 0;
  const file = report.files[index];
  const key = (mark, meaning) => el('span.soft', el('span.key', mark), ` ${meaning}`);

  if (!file) return el('div.page', card('Source', el('p', 'The program has no line information.')));
  return el('div.browser', fileList(index), el('section.file',
    el('div.controls', el('h2', file.file),
      chip('good', 'ran'), chip('warn', '~ in part'), chip('bad', '0 never'),
      report.patch && [key('+', 'changed'), key('\u2212', 'deletion above')], key('!', 'error handling'),
      report.campaigns.length > 1 && key('A', 'only that folder')),
    SOURCE_WARNINGS[file.source] && el('p.warning', SOURCE_WARNINGS[file.source]),
    listing(file, index)));
}

// Getting around.

const SECTIONS = [
  {name: 'overview', title: 'Overview', draw: overviewView},
  {name: 'findings', title: 'Findings', draw: findingsView, size: report.findings.length + extras.behavior.length + extras.slowdowns.length},
  {name: 'patch', title: 'Patch', draw: patchView},
  {name: 'blockers', title: 'Blockers', draw: blockersView, size: report.frontier.length},
  {name: 'functions', title: 'Functions', draw: functionsView},
  {name: 'source', title: 'Source', draw: sourceView},
];

function focusOn(element) {
  element.focus({preventScroll: true});
  element.scrollIntoView({block: 'center'});
  // Lines that had not been laid out take their true height only now.
  requestAnimationFrame(() => element.scrollIntoView({block: 'center'}));
}

// The address is #SECTION, or #source/FILE/LINE.
function show() {
  const [name, file, line] = location.hash.slice(1).split('/');
  const section = SECTIONS.find((candidate) => candidate.name === name) ?? SECTIONS[0];

  document.getElementById('tabs').replaceChildren(...SECTIONS.map(({name: each, title, size}) =>
    el('a', {href: `#${each}`, 'aria-current': each === section.name && 'page'},
      title, size > 0 && [' ', chip('plain', number(size))])));
  view.replaceChildren(section.draw(Number(file)));
  view.scrollTop = 0;
  view.querySelector('.files [aria-current]')?.scrollIntoView({block: 'nearest'});

  const target = document.getElementById(`line-${line}`);

  if (target) focusOn(target);
  else (view.querySelector('.listing') ?? view).focus();
}

function step(forward) {
  const items = [...view.querySelectorAll('[data-item]')];
  const side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const beyond = items.filter((item) => document.activeElement.compareDocumentPosition(item) & side);
  const next = forward ? beyond[0] : beyond.at(-1);

  if (next) focusOn(next);
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
}

const switchTheme = () => setTheme(document.documentElement.dataset.theme !== 'dark');

const KEYS = new Map([
  ...SECTIONS.map(({name}, index) => [`${index + 1}`, () => { location.hash = name; }]),
  ['j', () => step(true)],
  ['k', () => step(false)],
  ['/', () => view.querySelector('input')?.focus()],
  ['t', switchTheme],
]);

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches('input')) {
    if (event.key !== 'Enter' && event.key !== 'Escape') return;
    (event.target.parentNode.nextSibling.querySelector('a') ?? view).focus();
    event.preventDefault();
  } else if (KEYS.has(event.key)) {
    KEYS.get(event.key)();
    event.preventDefault();
  }
}

function start() {
  const prefersDark = matchMedia('(prefers-color-scheme: dark)');
  const programs = [...new Set(report.campaigns.map(({command}) => baseName(command[0])))].join(', ');

  document.title = `${programs}: Gimlet report`;
  document.getElementById('subject').textContent = programs;
  document.getElementById('theme').addEventListener('click', switchTheme);
  setTheme(prefersDark.matches);
  prefersDark.addEventListener('change', () => setTheme(prefersDark.matches));
  document.addEventListener('keydown', onKey);
  addEventListener('hashchange', show);
  show();
}

start();
