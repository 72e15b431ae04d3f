// Runs before the page's scripts, and counts the short timers that have yet to fire.
(longest) => {
  const { setTimeout: set, clearTimeout: clear } = window;
  const pending = new Set();
  let depth = 0; // of timers set by timers: a longer chain is a clock, and never ends

  window.setTimeout = (callback, delay, ...rest) => {
    if (typeof callback !== "function") return set(callback, delay, ...rest);
    const level = depth + 1;
    const id = set(() => {
      pending.delete(id);
      depth = level;
      try {
        callback.apply(window, rest);
      } finally {
        depth = 0;
      }
    }, delay);
    if (level <= 3 && delay >= 100 && delay <= longest) pending.add(id);
    return id;
  };
  window.clearTimeout = window.clearInterval = (id) => {
    pending.delete(id);
    clear(id);
  };
  // An event reaches here from the isolated world, which shares nothing else but the document.
  window.addEventListener("lookout-idle", (event) => pending.size && event.preventDefault());
}
