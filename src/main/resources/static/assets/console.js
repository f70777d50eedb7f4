// The pages work without this script, except for loading and for live progress.
// Text from the server only ever enters the page as text.
'use strict';

const byId = (id) => document.getElementById(id);
// Through the origin, because fetch refuses an address that holds the sign-in.
const call = (path, options) => fetch(location.origin + path, options);

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function showLocalTimes() {
  const format = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: 'medium', timeStyle: 'short' });
  for (const time of document.querySelectorAll('time')) {
    time.textContent = format.format(new Date(time.dateTime));
  }
}

async function followRuns() {
  await new Promise((resolve) => setTimeout(resolve, byId('runs').dataset.busy === 'true' ? 1000 : 15000));
  try {
    const html = await (await call(location.pathname + location.search)).text();
    const fresh = new DOMParser().parseFromString(html, 'text/html').getElementById('runs');
    const focused = document.activeElement;
    // Someone who has tabbed to a link in the list keeps their place.
    if (fresh && (focused.id || !byId('runs').contains(focused))) {
      byId('runs').replaceWith(fresh);
      byId(focused.id)?.focus();
      showLocalTimes();
    }
  } finally {
    followRuns();
  }
}

async function cancelRun(button) {
  button.disabled = true;
  const reply = await call(`/runs/${button.dataset.cancel}/cancel`, { method: 'POST' });
  if (!reply.ok) {
    byId('runs').before(element('p', 'notice bad', (await reply.json()).detail));
  }
}

function setUpLoading(form) {
  const fields = form.elements;
  const guards = ['mass-delete', 'source-not-ready', 'source-has-moved-on', 'no-full-load'];

  async function send(dryRun) {
    const query = new URLSearchParams({ date: fields.date.value, replace: fields.replace.checked, dryRun });
    const request = { method: 'POST', headers: dryRun ? {} : { Prefer: 'respond-async' } };
    if (fields.force.checked) {
      query.set('force', fields.force.value);
    }
    if (fields.file.files.length > 0) {
      query.set('charset', fields.charset.value);
      request.body = new FormData();
      request.body.set('file', fields.file.files[0]);
    }
    byId('refusal').hidden = byId('preview').hidden = true;
    byId('working').hidden = false;
    // What is confirmed must be what was previewed, so the form rests meanwhile.
    form.inert = true;
    try {
      const reply = await call(`/tables/${form.dataset.table}/loads/${fields.kind.value}?${query}`, request);
      const answer = await reply.json();
      return reply.ok ? answer : refuse(answer);
    } catch (failure) {
      return refuse({ detail: failure.message });
    } finally {
      byId('working').hidden = true;
      form.inert = false;
    }
  }

  function refuse(problem) {
    byId('refusal').textContent = problem.detail;
    byId('refusal').hidden = false;
    if (guards.includes(problem.code)) {
      fields.force.checked = byId('force').hidden = false;
      fields.force.value = byId('force').querySelector('code').textContent = problem.code;
    }
    return null;
  }

  form.addEventListener('input', () => (byId('preview').hidden = true));
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    const run = await send(true);
    if (run) {
      for (const figure of document.querySelectorAll('[data-count]')) {
        figure.textContent = { ...run.rows, ...run.effect }[figure.dataset.count].toLocaleString();
      }
      byId('warnings').replaceChildren(...run.warnings.map((warning) => element('p', 'notice', warning)));
      byId('sample').replaceChildren(...(run.sample ?? []).map((one) => element('span', `badge ${one.change}`, one.key.join(', '))));
      byId('preview').hidden = false;
      byId('confirm').focus();
    }
  });
  byId('confirm').addEventListener('click', async () => {
    if (await send(false)) {
      location.assign(`/console?table=${form.dataset.table}`);
    }
  });
}

showLocalTimes();
if (byId('runs')) {
  followRuns();
  document.addEventListener('click', ({ target }) => target.dataset.cancel && cancelRun(target));
}
if (byId('load')) {
  setUpLoading(byId('load'));
}
