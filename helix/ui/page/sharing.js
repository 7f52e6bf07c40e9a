// The buttons that put an entry in the repository's .helix/ and take it out, and how the two compare.

import { ask } from "./answers.js";
import { supersede } from "./forms.js";
import { html } from "./html.js";
import { Actions, Button, Difference, Quiet, Text } from "./parts.js";
import { openDialog } from "./state.js";
import { act, Agree, Write } from "./writes.js";

async function offerToShare(entry) {
  const preview = await ask("preview", { id: entry.id });
  if (!preview) return;
  const share = () => act("share", [entry], { revision: preview.revision });
  openDialog(
    "Share with the team",
    html`
      <p>This goes into a file in the repository. Everyone who can read that gets it once you commit.</p>
      <${Text}>${preview.text}<//>
      <${Quiet}>${preview.facts}<//>
      <${Actions}><${Agree} kind="primary" write=${share}>Write the file<//><//>
    `,
  );
}

export function Share({ entry }) {
  if (entry.shared) return html`<${Write} action="unshare" entry=${entry}>Unshare<//>`;
  if (entry.is_from_failure) {
    // It quotes an error from this machine, so only a lesson that the user has worded can be shared.
    const reword = () => supersede(entry, "Check these words and save them, then share the lesson");
    return html`<${Button} onPress=${reword}>Share<//>`;
  }
  return entry.can_share && html`<${Button} onPress=${() => offerToShare(entry)}>Share<//>`;
}

/** How a shared entry differs from its file, with the button that ends the difference. */
export function SharingState({ entry }) {
  const { state, difference } = entry.sharing;
  if (state === "unread") return html`<${Quiet}>Its file is damaged, or is in another worktree.<//>`;
  if (state === "deleted") {
    return html`
      <p>You deleted this here. The team still has its file.</p>
      <${Actions}><${Write} kind="primary" action="unshare" entry=${entry}>Remove the file<//><//>
    `;
  }
  if (state !== "changed") return null;
  return html`
    <p>You changed this here. The team's file still has the earlier version.</p>
    ${
      difference &&
      html`
      <div class="pair">
        <div><h3>In the file</h3><${Difference} of=${difference[0]} /></div>
        <div><h3>Here</h3><${Difference} of=${difference[1]} /></div>
      </div>
    `
    }
    <${Actions}><${Button} kind="primary" onPress=${() => offerToShare(entry)}>Publish the change<//><//>
  `;
}
