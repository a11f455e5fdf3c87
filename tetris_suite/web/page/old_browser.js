// Tells an old browser what the page needs. This is not a module, as such a browser may not be
// able to read ours. With the page's elements gone, they take no seat even if it can.

if (!(window.HTMLDialogElement && window.CSS && CSS.supports("overflow", "clip"))) {
  document.body.className = "too-old";
  document.body.textContent =
    "This browser is too old for the game. It needs Safari 16 (iOS 16), or a recent Chrome, " +
    "Edge or Firefox. Update it, or use another device.";
}
