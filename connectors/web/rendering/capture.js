// The page as it is drawn, as HTML with no scripts. Gives null if that is longer than `limit`.
(limit) => {
  const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
  const UNREAD = /^(script|style|noscript|template|link)$/;
  const escaped = (text) =>
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

  // A form's field hides any property of the form that has its name, such as `attributes`.
  const own = (element, property) => Reflect.get(Element.prototype, property, element);

  // Shadow trees are flattened, as on the screen.
  const childrenOf = (element) => {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    if (assigned.length) return assigned;
    return own(element, "shadowRoot")?.childNodes ?? own(element, "childNodes");
  };

  const attributesOf = (element) => {
    let written = "";
    for (const { name, value } of own(element, "attributes")) {
      if (name !== "nonce") written += ` ${name}="${escaped(value).replaceAll('"', "&quot;")}"`;
    }
    // The style sheets stay behind, so what they hide has to say so itself.
    const inHead = document.head?.contains(element);
    return !inHead && getComputedStyle(element).display === "none" ? `${written} hidden` : written;
  };

  let html = "<!doctype html>";
  const stack = [document.documentElement];
  while (stack.length && html.length <= limit) {
    const node = stack.pop();
    if (typeof node === "string") html += node;
    else if (node instanceof Text) html += escaped(node.data);
    else if (node instanceof Element) {
      const tag = own(node, "localName");
      if (UNREAD.test(tag)) continue;
      html += `<${tag}${attributesOf(node)}>`;
      if (VOID.test(tag)) continue;
      stack.push(`</${tag}>`);
      for (const child of [...childrenOf(node)].reverse()) stack.push(child);
    }
  }
  return html.length > limit ? null : html.toWellFormed();
}
