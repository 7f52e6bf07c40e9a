// The templates' tag, and the hooks. A value in a template is always text, and never markup.

import htm from "./vendor/htm.js";
import { h } from "./vendor/preact.js";

export { useLayoutEffect, useReducer, useRef, useState } from "./vendor/hooks.js";
export { render } from "./vendor/preact.js";
export const html = htm.bind(h);
