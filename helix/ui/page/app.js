// The frame around the views: the menu, the panel, the message and the dialog.

import { pollForChanges, post, useAnswer } from "./answers.js";
import { typedDrafts } from "./drafts.js";
import "./focus.js";
import { newNote } from "./forms.js";
import { html, render, useLayoutEffect, useReducer, useRef } from "./html.js";
import { showKeys } from "./keys.js";
import { Panel } from "./panel.js";
import { Actions, Button, withCode } from "./parts.js";
import { closeDialog, go, onUpdate, place, state, update } from "./state.js";
import { toggleTheme } from "./theme.js";
import { VIEWS } from "./views/index.js";
import { Undo, wordsOf } from "./writes.js";

const NARROW = matchMedia("(max-width: 900px)"); // as in style.css, where the panel covers the view
const HELD = "The list has changed. Move the pointer off it to see how.";
const DISCONNECTED = {
  down: [
    "Helix does not answer",
    "`helix ui` has stopped. Run it again, and open the address that it prints.",
  ],
  restarted: [
    "This tab is out of date",
    "`helix ui` was restarted, and has a new address. Open the one that it printed.",
  ],
};

function Menu({ view, counts, isCovered }) {
  const tab = ([name, { title }]) => html`
    <${Button} name=${name} aria-pressed=${name === view} onPress=${() => go({ view: name })}>
      ${title}
      ${name in counts && html`<span class="badge" aria-hidden="true">${counts[name] || ""}</span>`}
    <//>
  `;
  const projects = Object.entries(state.projects).map(
    ([path, name]) => html`<option key=${path} value=${path}>${name}</option>`,
  );
  return html`
    <header inert=${isCovered}>
      <h1><img src="icon.svg" alt="" />Helix</h1>
      <select
        id="project"
        aria-label="Project"
        value=${place().project}
        onChange=${({ target }) => go({ project: target.value, entry: "" })}
      >
        ${projects}
      </select>
      <${Button} kind="primary" title="Key n" onPress=${newNote}>New note<//>
      <nav aria-label="Views">${Object.entries(VIEWS).map(tab)}</nav>
      <${Actions}>
        <${Button} title="Key t" onPress=${toggleTheme}>Theme<//>
        <${Button} title="Key ?" onPress=${showKeys}>Keys<//>
      <//>
    </header>
  `;
}

/** What an unreachable server last said may be long untrue, so this stands in the view's place. */
function Disconnected() {
  const [title, advice] = DISCONNECTED[state.connection];
  return html`<div role="alert"><h2>${title}</h2><p>${withCode(advice)} Your drafts are kept.</p></div>`;
}

const Message = ({ message }) => html`
  <div id="message" role="status" class=${message?.isError ? "error" : ""}>
    ${
      message &&
      html`
      <span>${withCode(wordsOf(message))}</span>
      <${Undo} message=${message} />
      <${Button} onPress=${() => update({ message: null })}>OK<//>
    `
    }
  </div>
`;

function Dialog({ title, body }) {
  const dialog = useRef();
  useLayoutEffect(() => dialog.current.showModal(), []);
  return html`
    <dialog ref=${dialog} aria-labelledby="dialog-title" onClose=${closeDialog}>
      <div class="heading">
        <h2 id="dialog-title">${title}</h2>
        <${Button} onPress=${() => dialog.current.close()}>Close<//>
      </div>
      ${body}
    </dialog>
  `;
}

function App() {
  onUpdate(useReducer((drawn) => drawn + 1, 0)[1]);
  const { project, entry } = place();
  const view = Object.hasOwn(VIEWS, place().view) ? place().view : "lessons";
  const { title, View } = VIEWS[view];
  const diagnoses = useAnswer("problems", { project: "" })?.items;
  const problems = diagnoses?.filter((each) => each.state === "problem").length;
  const isCovered = Boolean(entry) && NARROW.matches;
  // The keys have the project, so what one held never stands under another's name.
  return html`
    <${Menu} view=${view} counts=${{ drafts: typedDrafts().length, problems }} isCovered=${isCovered} />
    <main key=${`${project} ${view}`} id=${view} aria-label=${title} tabindex="0" inert=${isCovered}>
      ${state.connection === "up" ? html`<${View} diagnoses=${diagnoses} />` : html`<${Disconnected} />`}
    </main>
    ${entry && html`<${Panel} key=${`${project} #${entry}`} name=${entry} />`}
    <div id="held" role="status">${state.isHolding && HELD}</div>
    <${Message} message=${state.message} />
    ${state.dialog && html`<${Dialog} key="dialog" ...${state.dialog} />`}
  `;
}

NARROW.addEventListener("change", () => update());
const [projects, changes] = await Promise.all([
  post("projects", {}),
  post("changes", { project: place().project }),
]);
update({ projects: projects?.names ?? {}, version: changes?.version });
render(html`<${App} />`, document.body);
pollForChanges();
