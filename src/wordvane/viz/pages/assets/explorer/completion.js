import { element } from "./dom.js";
import { oneLine } from "./vocabulary.js";

/** @import { Vocabulary } from "./vocabulary.js" */

const COMPLETIONS = 8;

/**
 * Make inputs combo boxes of the vocabulary, which share one list. With `several`, the text after
 * the last comma is completed. With `submits`, choosing a word sends the form.
 * @param {HTMLFormElement} form
 * @param {Vocabulary} vocabulary
 */
export function addCompletion(form, vocabulary, { several = false, submits = false } = {}) {
  const list = /** @type {HTMLElement} */ (form.querySelector(".completions"));
  const inputs = [...form.querySelectorAll("input")].filter((each) => each.type === "text");
  let [input, active] = [inputs[0], -1];

  const start = () => several ? input.value.lastIndexOf(",") + 1 : 0;

  /** @param {number} place */
  function activate(place) {
    active = place;
    for (const [at, option] of [...list.children].entries()) {
      option.setAttribute("aria-selected", `${at === place}`);
    }
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
    list.children[place]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string[]} words */
  function offer(words) {
    list.replaceChildren(...words.map((word, at) => {
      const onclick = () => accept(word);
      return element("li", { id: `${list.id}-${at}`, role: "option", dir: "auto", onclick }, word);
    }));
    list.hidden = !words.length;
    input.setAttribute("aria-expanded", `${!list.hidden}`);
    activate(-1);
  }

  /** @param {string} word */
  function accept(word) {
    input.value = input.value.slice(0, start()) + (start() ? " " : "") + word;
    offer([]);
    if (submits) form.requestSubmit();
  }

  for (const each of inputs) {
    const roles = { role: "combobox", "aria-autocomplete": "list", "aria-expanded": "false" };
    for (const entry of Object.entries(roles)) each.setAttribute(...entry);
    each.setAttribute("aria-controls", list.id);
    each.addEventListener("input", () => {
      input = each;
      offer(vocabulary.complete(input.value.slice(start()), COMPLETIONS));
    });
    each.addEventListener("keydown", (event) => {
      const count = list.children.length;
      if (!count || event.isComposing) return;
      if (event.key === "ArrowDown") activate((active + 1) % count);
      else if (event.key === "ArrowUp") activate((Math.max(active, 0) + count - 1) % count);
      else if (event.key === "Enter" && active >= 0) accept(list.children[active].textContent);
      else if (event.key === "Escape") offer([]);
      else return;
      event.preventDefault();
    });
    // A box of one line would turn a pasted list's line breaks into spaces, or drop them.
    each.addEventListener("paste", (event) => {
      const text = event.clipboardData?.getData("text/plain").trim() ?? "";
      if (!/[\r\n\t]/.test(text)) return;
      event.preventDefault();
      const [from, to] = [each.selectionStart ?? 0, each.selectionEnd ?? 0];
      const comma = /[^\s,;]\s*$/.test(each.value.slice(0, from)) ? ", " : "";
      each.setRangeText(comma + oneLine(vocabulary.parts(text)), from, to, "end");
      offer([]);
    });
    each.addEventListener("blur", () => offer([]));
  }
  // The input must keep the focus, or the list would close before the click lands.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  form.addEventListener("submit", () => offer([]));
}
