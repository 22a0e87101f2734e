// The runtime on PyPI lacks one package, without which its web page does not start. That holds only
// the base classes of the dialog that picks a folder, so these stand in for them.
const SOURCE = `export class DirectoryPickerError extends Error {}
export class DirectoryPicker { constructor(ctx) { this.ctx = ctx; ctx.provide("directoryPicker", this); } }`;

require("node:module").registerHooks({
  resolve: (specifier, context, next) =>
    specifier === "@deepseek-ai/dsh-host-directory-picker"
      ? { url: `data:text/javascript,${encodeURIComponent(SOURCE)}`, shortCircuit: true }
      : next(specifier, context),
});
