import { document } from "./browser.js";
const COMPLETIONS = 8;

/** An element with properties and children. Strings become text, never markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Make an input a combo box of the vocabulary. With `several`, the text after the last comma is
 * completed. With `submits`, choosing a word sends the form.
 */
export function addCompletion(input, vocabulary, { several = false, submits = false } = {}) {
  const list = element("ul", { id: `${input.id}-completions`, className: "completions" });
  list.setAttribute("role", "listbox");
  input.after(list);
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);
  let active = -1;

  const start = () => several ? input.value.lastIndexOf(",") + 1 : 0;

  function activate(place) {
    active = place;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === place));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
    list.children[place]?.scrollIntoView({ block: "nearest" });
  }

  function offer(words) {
    list.replaceChildren(...words.map((word, at) => {
      const option = element("li", { id: `${list.id}-${at}`, onclick: () => accept(word) }, word);
      option.setAttribute("role", "option");
      return option;
    }));
    list.hidden = !words.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  }

  function accept(word) {
    input.value = input.value.slice(0, start()) + (start() ? " " : "") + word;
    offer([]);
    if (submits) input.form.requestSubmit();
  }

  input.addEventListener("input", () => {
    offer(vocabulary.complete(input.value.slice(start()), COMPLETIONS));
  });
  input.addEventListener("keydown", (event) => {
    const count = list.children.length;
    if (!count || event.isComposing) return;
    if (event.key === "ArrowDown") activate((active + 1) % count);
    else if (event.key === "ArrowUp") activate((Math.max(active, 0) + count - 1) % count);
    else if (event.key === "Enter" && active >= 0) accept(list.children[active].textContent);
    else if (event.key === "Escape") offer([]);
    else return;
    event.preventDefault();
  });
  // The input must keep the focus, or the list would close before the click lands.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("blur", () => offer([]));
  input.form.addEventListener("submit", () => offer([]));
  offer([]);
}
