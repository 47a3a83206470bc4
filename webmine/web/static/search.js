// Autocomplete as an ARIA combobox, and the search page's keys. Everything else works without it.
const input = document.getElementById("q");
const list = document.getElementById("suggestions");
let asking = new AbortController();
let typed = "";
let chosen = -1;

function offer(completions) {
  list.replaceChildren(...completions.map((text, at) => {
    const option = Object.assign(document.createElement("li"), { id: `suggestion-${at}`, role: "option" });
    const known = text.toLowerCase().startsWith(typed.toLowerCase()) ? typed.length : 0;
    option.append(text.slice(0, known), Object.assign(document.createElement("b"), { textContent: text.slice(known) }));
    return option;
  }));
  list.hidden = !completions.length;
  input.ariaExpanded = String(!list.hidden);
  highlight(-1);
}

function dismiss() {
  asking.abort();
  offer([]);
}

function highlight(at) {
  chosen = at;
  [...list.children].forEach((option, place) => (option.ariaSelected = String(place === at)));
  input.setAttribute("aria-activedescendant", list.children[at]?.id ?? "");
}

async function suggest() {
  asking.abort();
  asking = new AbortController();
  typed = input.value;
  try {
    const answer = await fetch(`/api/complete?${new URLSearchParams({ q: typed })}`, { signal: asking.signal });
    offer((await answer.json()).completions ?? []);
  } catch (error) {
    if (error.name !== "AbortError") offer([]);
  }
}

function steerSuggestions(event) {
  if (list.hidden || event.isComposing) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    const places = list.children.length + 1; // one is what was typed
    highlight(((chosen + 1 + step + places) % places) - 1);
    input.value = list.children[chosen]?.textContent ?? typed;
  } else if (event.key === "Escape") {
    input.value = typed;
    dismiss();
  } else return;
  event.preventDefault();
}

function steerResults(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const results = [...document.querySelectorAll(".hit h2 a")];
  const at = results.indexOf(event.target);
  const isTyping = event.target.matches("input");
  if (event.key === "/" && !isTyping) {
    input.focus();
    input.select();
  } else if ((event.key === "j" && !isTyping) || (event.key === "ArrowDown" && (at >= 0 || event.target === input))) {
    results[at + 1]?.focus();
  } else if (at >= 0 && ["k", "ArrowUp"].includes(event.key)) {
    (results[at - 1] ?? input).focus();
  } else return;
  event.preventDefault();
}

if (input) {
  input.addEventListener("input", suggest);
  input.addEventListener("keydown", steerSuggestions);
  input.addEventListener("blur", dismiss);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
  list.addEventListener("click", (event) => {
    const option = event.target.closest("li");
    if (!option) return;
    input.value = option.textContent;
    input.form.requestSubmit();
  });
  document.addEventListener("keydown", steerResults);
}
