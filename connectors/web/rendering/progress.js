// How far the page has got: a hash of its text, and the signs that more is coming.
() => {
  const roots = [document];
  let text = document.body?.innerText ?? "";
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot instanceof ShadowRoot) roots.push(element.shadowRoot);
    }
    if (root !== document) text += "\n" + root.textContent;
  }
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;

  const busy = roots.flatMap((root) => [...root.querySelectorAll("[aria-busy=true]")]);
  const placeholder = /(^|\t|: )(loading|please wait|chargement|cargando|wird geladen)([\w ]{0,30}(…|\.\.\.))?$/im;
  return {
    hash,
    empty: !text.trim(),
    loading: placeholder.test(text) || busy.some((element) => element.checkVisibility()),
    waiting:
      document.readyState === "loading" ||
      !window.dispatchEvent(new Event("lookout-idle", { cancelable: true })),
  };
}
