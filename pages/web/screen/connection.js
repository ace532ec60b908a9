// When its socket drops, Streamlit locks the page behind a dialog. The screen works without the socket,
// and says for itself what is unsaved, so it closes that dialog.

export class ConnectionDialog {
  /** True until the focus is back; a note's letters would meanwhile count as hotkeys. */
  isInterrupting = false;
  #root;
  #focused = null;

  constructor(root, onDropped, signal) {
    this.#root = root;
    root.addEventListener("focusin", ({ target }) => {
      this.#focused = target;
    });
    const observer = new MutationObserver(() => {
      const dialog = document.querySelector("[data-testid=stDialog] [role=dialog]");
      if (this.isInterrupting || dialog?.querySelector("h2")?.textContent !== "Connection error") return;
      this.isInterrupting = true;
      dialog.querySelector("button[aria-label=Close]")?.click();
      this.#refocus(dialog);
      onDropped();
    });
    observer.observe(document.body, { childList: true });
    signal.addEventListener("abort", () => observer.disconnect());
  }

  #refocus(dialog) {
    if (dialog.isConnected || this.#root.closest("[inert]")) {
      requestAnimationFrame(() => this.#refocus(dialog));
      return;
    }
    this.#focused?.focus({ preventScroll: true });
    this.isInterrupting = false;
  }
}
