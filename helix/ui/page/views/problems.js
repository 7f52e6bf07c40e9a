// What the doctor has found. The menu counts the problems, and nothing else on the page moves for one.

import { html } from "../html.js";
import { Loading } from "../list.js";
import { Diagnosis, Quiet, withCode } from "../parts.js";

export function Problems({ diagnoses }) {
  if (!diagnoses) return html`<h2>Problems</h2><${Quiet}>Helix is checking itself.<//><${Loading} />`;
  const listed = (wanted) =>
    diagnoses.filter(({ state }) => state === wanted).map((each) => html`<${Diagnosis} ...${each} />`);
  const [problems, remarks] = [listed("problem"), listed("remark")];
  return html`
    <h2>Problems</h2>
    ${problems.length ? problems : html`<p>There are none.</p>`}
    ${remarks.length > 0 && html`<h2>Remarks</h2>${remarks}`}
    <${Quiet}>${withCode("`helix doctor` also tries the models and the hooks.")}<//>
  `;
}
