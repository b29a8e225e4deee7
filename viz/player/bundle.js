// The entry of viz/html/player.min.js, which the app serves and an exported file holds.

import { showExportedFile } from "./exported/main.js";

export { mount as comparison } from "./compare/comparison.js";
export { mount as glossary } from "./core/glossary.js";
export { mount as gridEditor } from "./lessons/grid_editor.js";
export { mount as lesson } from "./lessons/mount.js";
export { mount as player } from "./mount.js";

if (document.querySelector("script#runs")) showExportedFile();
