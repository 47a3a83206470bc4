// Keeps the dashboard current: fetches the page again, and swaps the parts that changed.
const PAUSE = 1500;
const follow = document.getElementById("follow");
const offline = document.getElementById("offline");

function swap(part, fresh) {
  if (part.isEqualNode(fresh) || getSelection().containsNode(part, true) && !getSelection().isCollapsed) return;
  const focused = part.contains(document.activeElement) && document.activeElement.getAttribute("href");
  part.replaceWith(fresh);
  if (focused) fresh.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

async function refresh() {
  const answer = await fetch(location.href, { signal: AbortSignal.timeout(10000) });
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  if (!answer.ok) return page.querySelector("main p").textContent;
  for (const fresh of page.querySelectorAll("[data-live]")) swap(document.getElementById(fresh.id), fresh);
  return "";
}

follow.parentElement.hidden = false;
for (;;) {
  await new Promise((wake) => setTimeout(wake, PAUSE));
  if (document.hidden || !follow.checked) continue;
  const trouble = await refresh().catch(() => "The server does not answer.");
  offline.hidden = !trouble;
  offline.textContent = `${trouble} These figures may be old.`;
}
